//! One self-contained HTML file.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::text::printable;

/// Forbids the page to load or send anything, whatever its data holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; worker-src blob:; img-src data: blob:";

/// The parts of a page. Only the title may hold users' text; the rest of that goes in the data.
#[derive(Debug)]
pub struct Page<'a> {
    pub title: &'a str,
    pub style: &'static str,
    /// The markup inside `<body>`.
    pub body: &'static str,
    /// Run in order, in one global scope, after the body has been parsed.
    pub scripts: &'a [&'static str],
}

impl Page<'_> {
    /// Writes the page, with `data` as JSON in the text of the element whose id is `data`.
    pub fn write(&self, data: &impl Serialize, mut out: impl Write) -> Result<()> {
        let Self { title, style, body, scripts } = self;
        let title = printable(title).replace('&', "&amp;").replace('<', "&lt;");
        write!(
            out,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n{body}\
             <script type=\"application/json\" id=\"data\">{}</script>\n",
            embeddable_json(data)?
        )?;
        for script in *scripts {
            writeln!(out, "<script>\n{script}</script>")?;
        }
        writeln!(out, "</body>\n</html>")?;
        Ok(out.flush()?)
    }
}

/// JSON that cannot end its `<script>` element. A `<` occurs only in strings, where it may be escaped.
fn embeddable_json(data: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_the_title_and_the_data_stays_text() {
        let hostile = "</script></title><!--<img src=x>";
        let mut page = Vec::new();
        Page { title: hostile, style: "", body: "", scripts: &[] }
            .write(&hostile, &mut page)
            .unwrap();
        let page = String::from_utf8(page).unwrap();

        assert!(!page.contains("<img") && !page.contains("<!--"));
        let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
        assert_eq!(serde_json::from_str::<String>(data).unwrap(), hostile);
    }
}
