#!/bin/sh
# Writes FOLDER/catalog.json, with an entry for each FOLDER/ID/template.json and the size and SHA-256 of each file.
set -eu
export LC_ALL=C

fail() {
  printf 'catalog.sh: %s\n' "$1" >&2
  exit 1
}

usage() { echo "Usage: sh catalog.sh FOLDER, where each template is a folder FOLDER/ID with a template.json"; }

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# Runs find's arguments on what a catalogue may list of the current folder.
listed() {
  find . \( -name '.?*' -o -name node_modules -o -path ./out -o -path ./renders -o -path ./template.json \) -prune -o "$@"
}

# Prints what is wrong with template.json, if anything. One that is not JSON would spoil the whole catalogue.
problem() {
  awk '
    # A tab stands for each line break: both are space between values, and neither may be in a string.
    { text = text $0 "\t" }
    END {
      whole = text
      # Each string becomes S and each other value V. Then each innermost list or object becomes V, until one is left.
      gsub(/[SV]/, "?", text)
      gsub(/"([^"\\\t]|\\["\\\/bfnrt]|\\u[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F])*"/, "S", text)
      gsub(/-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null/, "V", text)
      gsub(/[ \t\r]/, "", text)
      while (gsub(/\[([SV](,[SV])*)?\]|[{](S:[SV](,S:[SV])*)?[}]/, "V", text)) continue
      if (text != "V" || whole !~ /^[ \t\r]*[{]/) print "is not a JSON object"
      else if (whole !~ /"title"[ \t]*:[ \t]*"/) print "has no title"
      else if (whole ~ /"(templateId|files)"[ \t]*:/) print "must leave templateId and files to this script"
    }
  ' template.json
}

# entry ID prints the entry of the current folder.
entry() {
  case $1 in
    *[!A-Za-z0-9_-]*) fail "the folder '$1' must be named with ASCII letters, digits, - and _" ;;
  esac
  [ ${#1} -le 100 ] || fail "the folder '$1' has a name of over 100 characters"
  wrong=$(problem)
  [ -z "$wrong" ] || fail "$1/template.json $wrong"
  [ -f index.html ] || grep -q '"kind"[[:space:]]*:[[:space:]]*"reference_video"' template.json || fail "$1 has no index.html"
  wrong=$(listed \( -type l -o -name '*[[:cntrl:]]*' -o -name '*\\*' \) -print)
  [ -z "$wrong" ] || fail "$1 has a link, or a name with a backslash or a control character: $wrong"
  paths=$(listed -type f -print)
  [ -n "$paths" ] || fail "$1 has no files"
  [ $(($(printf '%s\n' "$paths" | wc -l))) -le 500 ] || fail "$1 has over 500 files"

  printf '    {\n      "templateId": "%s",\n      "files": [' "$1"
  comma=
  printf '%s\n' "$paths" | sort | while IFS= read -r path; do
    [ -r "$path" ] || fail "$1/${path#./} cannot be read"
    digest=$(sha256 <"$path")
    printf '%s\n        { "path": "%s", "size": %d, "sha256": "%s" }' \
      "$comma" "$(printf '%s\n' "${path#./}" | sed 's/"/\\"/g')" $(($(wc -c <"$path"))) "${digest%% *}"
    comma=,
  done
  printf '\n      ],\n'
  # The rest of the entry is template.json after its opening brace.
  awk '!opened { opened = sub(/[{]/, "") } NF { printf "%s    %s", gap, $0; gap = "\n" }' template.json
}

case $#:${1-} in
  1:-h | 1:--help) usage && exit ;;
  1:/*) folder=$1 ;;
  1:?*) folder=$PWD/$1 ;;
  *) usage >&2 && exit 2 ;;
esac
[ -d "$folder" ] || fail "'$1' is not a folder"
cd "$folder"

draft=.catalog.$$
trap 'rm -f "$draft"' EXIT
trap 'exit 1' HUP INT TERM
separator=
{
  printf '{\n  "format": 1,\n  "entries": ['
  for description in */template.json; do
    [ -f "$description" ] || fail "no folder in '$1' has a template.json"
    printf '%s\n' "$separator"
    (
      cd "./${description%/*}"
      entry "${description%/*}"
    )
    separator=,
  done
  printf '\n  ]\n}\n'
} >"$draft"
mv "$draft" catalog.json
printf '%s\n' "${folder%/}/catalog.json"
