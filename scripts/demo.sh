#!/usr/bin/env bash
# Makes demo/film into a video through the tools, as an agent would, and prints the path of the MP4.
set -euo pipefail
cd "$(dirname "$0")/.."

# Calls a tool with the JSON on stdin. The demo has a data folder of its own.
call() {
  local result
  result=$("${MOTIONBOX_BIN:-target/release/motionbox}" call "$1" - --data-dir out/demo) || {
    echo "$result" >&2
    return 1
  }
  echo "$result"
}

created=$(jq -n --arg id "demo-$(date +%s)-$$" '{
  requestId: $id, projectType: "natural_language", title: "motionbox", requirements: "Show what motionbox does."
}' | call motion_create_project)
echo "Created project $(jq -r .projectId <<<"$created")" >&2

saved=$(jq --rawfile film demo/film/index.html '{
  projectId, requestId: "write", expectedRevision: .revision, expectedVersionId: .currentVersionId,
  files: [{path: "index.html", content: $film}]
}' <<<"$created" | call motion_edit_project)
echo "Saved the film as v$(jq .version.versionNumber <<<"$saved")" >&2

state=$(jq '{projectId, requestId: "export", expectedRevision: .revision, versionId: .version.versionId}' <<<"$saved" |
  call motion_export_request)
while jq -e '.job.state == "pending" or .job.state == "running"' <<<"$state" >/dev/null; do
  jq -r '"Exporting: \(.job.stage), \(.job.progress * 100 | floor)%"' <<<"$state" >&2
  state=$(jq '.job | {projectId, exportJobId: .id, waitSeconds: 3, include: []}' <<<"$state" | call motion_get_project)
done

jq -r '.job.verification[] | "\(if .passed then "ok" else "FAILED" end) \(.name): \(.detail)"' <<<"$state" >&2
jq -r '.job | .path // error(.error.message // .state)' <<<"$state"
