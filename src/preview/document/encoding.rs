//! Changes a file's text, and keeps its encoding.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub(super) fn rewrite(bytes: &[u8], change: impl FnOnce(&str) -> Option<String>) -> Option<Vec<u8>> {
    // Every byte comes back from Windows-1252 as it was, whichever code page it was meant in.
    let unmarked = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
    let (mark, body) = bytes.split_at(mark_length);
    let text = change(&encoding.decode_without_bom_handling(body).0)?;
    let body: Vec<u8> = if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(&text).0.into_owned()
    };
    Some([mark, &body].concat())
}

/// What ends this text's first line.
pub(super) fn line_break(text: &str) -> &'static str {
    let first = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
    ["\r\n", "\r"].into_iter().find(|ending| first.starts_with(ending)).unwrap_or("\n")
}
