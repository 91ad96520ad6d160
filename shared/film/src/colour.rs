//! Whether text is a CSS colour, where no browser is at hand to ask.

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{ParseError, Parser, ParserInput, Token};

const KEYWORDS: &str = "transparent currentcolor accentcolor accentcolortext activetext buttonborder buttonface buttontext canvas canvastext field fieldtext graytext highlight highlighttext linktext mark marktext selecteditem selecteditemtext visitedtext";
/// Each takes three channels, and perhaps an alpha.
const SPACES: [&str; 9] = ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch"];
/// What these give depends on other colours or on the page.
const DERIVED: [&str; 5] = ["color", "color-mix", "contrast-color", "light-dark", "var"];

/// The colour as a style sheet takes it. Design tools show hexadecimal ones without their `#`.
pub(crate) fn colour(text: &str) -> Option<String> {
    let text = text.trim();
    if parse_hash_color(text.as_bytes()).is_ok() {
        return Some(format!("#{text}"));
    }
    let mut input = ParserInput::new(text);
    let mut parser = Parser::new(&mut input);
    let is_colour = match parser.next().ok()?.clone() {
        Token::Hash(digits) | Token::IDHash(digits) => parse_hash_color(digits.as_bytes()).is_ok(),
        Token::Ident(name) => {
            parse_named_color(&name).is_ok() || KEYWORDS.split(' ').any(|known| name.eq_ignore_ascii_case(known))
        }
        Token::Function(name) if text.ends_with(')') => {
            let arguments = parser.parse_nested_block(|inside| {
                Ok::<Vec<_>, ParseError<()>>(std::iter::from_fn(|| inside.next().ok().cloned()).collect())
            });
            takes(&name.to_ascii_lowercase(), &arguments.ok()?)
        }
        _ => false,
    };
    (is_colour && parser.is_exhausted()).then(|| text.to_owned())
}

fn takes(function: &str, arguments: &[Token]) -> bool {
    let is_word = |token: &Token, word| matches!(token, Token::Ident(own) if own.eq_ignore_ascii_case(word));
    let is_channel = |token: &&Token| {
        matches!(token, Token::Number { .. } | Token::Percentage { .. } | Token::Dimension { .. })
            || is_word(token, "none")
    };
    let is_computed = arguments.iter().any(|token| matches!(token, Token::Function(_)) || is_word(token, "from"));
    let channels: Vec<_> =
        arguments.iter().filter(|token| !matches!(token, Token::Comma | Token::Delim('/'))).collect();
    let is_plain = (3..=4).contains(&channels.len()) && channels.iter().all(is_channel);
    (SPACES.contains(&function) && (is_plain || is_computed)) || (DERIVED.contains(&function) && !arguments.is_empty())
}

#[cfg(test)]
mod tests {
    use super::colour;

    #[test]
    fn a_colour_is_taken_as_people_write_it_and_other_text_is_not() {
        for same in [
            "#F00",
            "#ff000080",
            "RebeccaPurple",
            "transparent",
            "rgb(1, 2, 3)",
            "oklch(70% 0.1 20deg / 50%)",
            "color-mix(in srgb, red, blue)",
            "hsl(from red h s l)",
            "var(--brand)",
        ] {
            assert_eq!(colour(&format!(" {same}\n")).as_deref(), Some(same));
        }
        assert_eq!([colour("ff0000").unwrap(), colour(" 0AF").unwrap()], ["#ff0000", "#0AF"]);
        for wrong in [
            "",
            "ff000",
            "#ff000g",
            "reddish",
            "red blue",
            "rgb(1, 2)",
            "rgb(a, b, c)",
            "rgb(1, 2, 3",
            "url(a.png)",
            "red;",
            "红色",
        ] {
            assert_eq!(colour(wrong), None, "{wrong}");
        }
    }
}
