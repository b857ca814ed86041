use dunebake::build::Bake;
use dunebake::{Engine, Export};

fn main() -> Result<(), dunebake::Error> {
    let export = Export::new().engine(Engine::Bevy).collider(0.2);
    Bake::new("assets/level.toml").export(export).run()?;
    Ok(())
}
