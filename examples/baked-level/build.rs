fn main() -> Result<(), dunebake::Error> {
    dunebake::build::bake("assets/level.toml")?;
    Ok(())
}
