//! WGSL programs of tangled control flow, from a seed.
//!
//! They compute on integers, and on floats that are small whole numbers, so that every correct
//! backend gives exactly the same result.

use fastrand::Rng;

const FUNCTIONS: u32 = 3;

pub(super) fn random_shader(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), function: 0, counters: Vec::new(), calls_left: 0 };
    let functions: String = (0..FUNCTIONS).map(|number| writer.function(number)).collect();
    format!(
        "struct State {{ v: vec3u, list: array<u32, 5>, f: f32 }}
const TABLE = array(3u, 1u, 4u, 15u, 9u, 26u, 5u);
var<private> g: u32 = 1u;
{functions}
fn sdf(p: vec3f) -> f32 {{
    let start = vec3u((p + 8.0) * 64.0);
    var out = start.z;
    let result = f{last}(start.x, start.y, &out);
    return f32((result ^ (out * 3u) ^ (g * 5u)) % 65521u + 1u);
}}",
        last = FUNCTIONS - 1
    )
}

struct Writer {
    rng: Rng,
    /// A function calls only those before it.
    function: u32,
    /// Of the loops around the statement that is being written.
    counters: Vec<String>,
    calls_left: u32,
}

impl Writer {
    fn function(&mut self, number: u32) -> String {
        (self.function, self.calls_left) = (number, 2 * number.min(1));
        let body: String = (0..3).map(|_| self.block(3)).collect();
        format!(
            "fn f{number}(x: u32, y: u32, out: ptr<function, u32>) -> u32 {{
var a = x; var b = y; var c = 2u; var s = State(vec3u(x, y, 7u), array(x, 1u, y, 2u, 3u), 1.0);
{body}return a + 3u * b + 5u * c + dot(s.v, vec3u(7u, 11u, 13u)) + 17u * s.list[a % 5u] + u32(s.f);\n}}\n"
        )
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth > 0 { 13 } else { 7 }) {
            0 | 1 => format!("{} = {};", self.place(), self.word(2)),
            2 => format!("{} += {};", self.place(), self.word(1)),
            3 => ["{ let t = a; a = b; b = c; c = t; }", "s.v = s.v.yzx;"][self.rng.usize(..2)].into(),
            4 => format!("s.f = abs(s.f * f32({} % 8u) - f32({} % 64u)) % 64.0;", self.word(1), self.word(0)),
            5 if self.calls_left > 0 && self.counters.len() < 2 => {
                self.calls_left -= 1;
                let (callee, out) = (self.rng.u32(..self.function), ["&a", "&c", "out"][self.rng.usize(..3)]);
                format!("b = f{callee}({}, {}, {out});", self.word(1), self.word(0))
            }
            5 | 6 => format!("if {} {{ {} }}", self.truth(), self.jump()),
            7 => format!("if {} {{\n{}{} }}", self.truth(), self.block(depth - 1), self.jump()),
            8 | 9 => {
                format!("if {} {{\n{}}} else {{\n{}}}", self.truth(), self.block(depth - 1), self.block(depth - 1))
            }
            10 => {
                let [first, second, other] = [(); 3].map(|()| self.block(depth - 1));
                let leave = format!("if {} {{ break; }}", self.truth());
                format!(
                    "switch {} % 5u {{\ncase 0u, 3u: {{ {first} }}\ndefault: {{ {leave} {other} }}\ncase 1u: {{ {second} }}\n}}",
                    self.word(1)
                )
            }
            _ if self.counters.len() < 2 => self.repetition(depth),
            _ => self.statement(0),
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let i = format!("i{}", self.counters.len());
        let end = if self.rng.bool() { format!("{}u", self.rng.u32(..4)) } else { format!("{} % 5u", self.word(1)) };
        self.counters.push(i.clone());
        let (body, step) = (self.block(depth - 1), format!("{} += {};", self.place(), self.word(1)));
        self.counters.pop();
        if self.rng.bool() {
            format!("for (var {i} = 0u; {i} < {end}; {i}++) {{\n{body}}}")
        } else {
            format!("{{ var {i} = 0u; loop {{\n{body}continuing {{ {step} {i}++; break if {i} >= {end}; }} }} }}")
        }
    }

    fn jump(&mut self) -> String {
        match self.rng.u32(..5) {
            0 | 1 if !self.counters.is_empty() => "break;".into(),
            2 | 3 if !self.counters.is_empty() => "continue;".into(),
            4 => format!("return a + b + {};", self.word(1)),
            _ => "c++;".into(),
        }
    }

    fn place(&mut self) -> String {
        match self.rng.usize(..9) {
            7 => format!("s.list[{} % 5u]", self.word(0)),
            8 => format!("s.v[{} % 3u]", self.word(0)),
            plain => ["a", "b", "c", "g", "(*out)", "s.v.y", "s.list[2]"][plain].into(),
        }
    }

    /// Never a constant expression, whose overflow would not compile.
    fn word(&mut self, depth: u32) -> String {
        match self.rng.usize(..if depth > 0 { 14 } else { 4 }) {
            0 if !self.counters.is_empty() => self.counters[self.rng.usize(..self.counters.len())].clone(),
            0..4 => self.place(),
            4 => format!("TABLE[{} % 7u]", self.word(depth - 1)),
            5 => format!("({} * {}u)", self.word(depth - 1), self.rng.u32(..)),
            6 => format!("({} >> {}u)", self.word(depth - 1), self.rng.u32(..9)),
            7 => format!("select({}, {}, {})", self.word(depth - 1), self.word(depth - 1), self.truth()),
            8 => format!("min({}, {})", self.word(depth - 1), self.word(depth - 1)),
            other => {
                format!("({} {} {})", self.word(depth - 1), ["+", "-", "^", "|", "*"][other - 9], self.word(depth - 1))
            }
        }
    }

    fn truth(&mut self) -> String {
        match self.rng.u32(..7) {
            0 => format!("({} < {})", self.word(0), self.word(0)),
            1 => format!("(s.f >= f32({} % 16u))", self.word(0)),
            2 => format!("({} && !{})", self.truth(), self.truth()),
            3 => format!("({} || {})", self.truth(), self.truth()),
            _ => format!("({} % {}u == 1u)", self.word(0), self.rng.u32(2..6)),
        }
    }
}
