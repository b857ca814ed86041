//! Numbers, as they are written in different countries.

/// A number with a decimal point or comma, and no grouping of thousands.
pub(crate) fn number(cell: &str) -> Option<f32> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok()
}

/// Tells `1,250` the decimal from `1,250` the thousand, by how the rest of the file writes numbers.
#[derive(Default)]
pub(super) struct DecimalMarks {
    point: Mark,
    comma: Mark,
}

#[derive(Default)]
struct Mark {
    /// Some cell can only be read with this as the decimal mark.
    decimal: bool,
    /// The first cell where it might group thousands.
    doubtful: Option<(usize, String)>,
}

impl DecimalMarks {
    pub fn note(&mut self, cell: &str, line: usize) {
        let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '−']).split_once(['.', ',']) else { return };
        let mark = if cell.contains(',') { &mut self.comma } else { &mut self.point };
        if (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3 {
            mark.doubtful.get_or_insert_with(|| (line, cell.to_owned()));
        } else {
            mark.decimal = true;
        }
    }

    pub fn doubt(self, separator: u8) -> Option<(usize, String)> {
        let commas_are_decimal = !self.point.decimal && (self.comma.decimal || separator == b';');
        let (line, cell) = match commas_are_decimal {
            true if self.comma.decimal || self.comma.doubtful.is_some() => self.point.doubtful?,
            _ => self.comma.doubtful?,
        };
        Some((line, format!("{cell:?} could be a decimal or thousands: use one decimal mark, and no grouping")))
    }
}
