//! A component that knows nothing of motionbox: it exports plain functions, and imports WASI.

#![allow(unsafe_code, clippy::too_many_arguments, clippy::undocumented_unsafe_blocks, reason = "generated")]

use exports::test::plain::shapes::{self, Shape};
use std::error::Error;
use std::io::{Read, Write};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, Scheme};

wit_bindgen::generate!({ path: "world.wit" });

struct Plain;
export!(Plain);

impl shapes::Guest for Plain {
    type Pen = Self;

    fn echo(shape: Shape) -> Shape {
        shape
    }
}

impl shapes::GuestPen for Plain {
    fn new() -> Self {
        Self
    }
}

fn fetch(method: String, authority: &str, path: &str, text: &str) -> Result<(u16, String), Box<dyn Error>> {
    let request = OutgoingRequest::new(Fields::new());
    request.set_method(&Method::Other(method)).expect("a method");
    request.set_scheme(Some(&Scheme::Http)).expect("a scheme");
    request.set_authority(Some(authority)).expect("an authority");
    request.set_path_with_query(Some(path)).expect("a path");
    let body = request.body().expect("it is taken once");
    let pending = outgoing_handler::handle(request, None)?;
    body.write().expect("it is taken once").write_all(text.as_bytes())?;
    OutgoingBody::finish(body, None)?;
    pending.subscribe().block();
    let response = pending.get().expect("it is ready").expect("it is taken once")?;
    let (body, mut answer) = (response.consume().expect("it is taken once"), String::new());
    body.stream().expect("it is taken once").read_to_string(&mut answer)?;
    Ok((response.status(), answer))
}

fn file(act: &str, folder: &str, path: &str) -> Result<String, Box<dyn Error>> {
    let all = preopens::get_directories();
    if act == "list" {
        return Ok(Vec::from_iter(all.iter().map(|own| own.1.as_str())).join(" "));
    }
    let (folder, _) = all.iter().find(|own| own.1 == folder).ok_or("no such folder")?;
    let open = |how, flags| folder.open_at(PathFlags::SYMLINK_FOLLOW, path, how, flags);
    let mut text = String::new();
    match act {
        "read" => drop(open(OpenFlags::empty(), DescriptorFlags::READ)?.read_via_stream(0)?.read_to_string(&mut text)?),
        "link" => folder.symlink_at("inside.txt", path)?,
        _ => {
            let mut stream = open(OpenFlags::CREATE, DescriptorFlags::WRITE)?.write_via_stream(0)?;
            (0..if act == "flood" { 1000 } else { 1 }).try_for_each(|_| stream.write_all(&[b'x'; 1000]))?;
            stream.blocking_flush()?;
        }
    }
    Ok(text)
}

impl Guest for Plain {
    fn divide(a: i32, by: Option<i32>) -> Result<i32, String> {
        a.checked_div(by.unwrap_or(2)).ok_or_else(|| "it cannot divide by 0".into())
    }

    fn fetch(method: String, authority: String, path: String, body: String) -> Result<(u16, String), String> {
        fetch(method, &authority, &path, &body).map_err(|error| error.to_string())
    }

    fn file(act: String, folder: String, path: String) -> Result<String, String> {
        file(&act, &folder, &path).map_err(|error| error.to_string())
    }
}
