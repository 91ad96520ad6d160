#!/bin/sh
# Measures a video with FFmpeg and FFprobe. It is one file, so that it works wherever it is saved.
set -eu
export LC_ALL=C

usage() {
  cat <<'END'
Usage: sh measure.sh COMMAND ...

  cuts VIDEO [THRESHOLD]            Size, length and rate, then each shot. A cut is a sudden change of
                                    more than THRESHOLD, of 255 (default 6).
  timing VIDEO                      Each move with its easing, each hold and cut, and each stretch of sound
  palette VIDEO [FROM TO]           The main colours and their shares. VIDEO may be a picture.
  frames VIDEO FOLDER [TIME ...]    Key frames, or the frames at up to 48 times, and sheet.png.
                                    FOLDER must be new or empty.
  compare REFERENCE REMAKE [SHEET]  Size, length, cuts and the picture, against the reference.
                                    SHEET is a new PNG file: reference, remake and difference, side by side.

Times are in seconds. It exits with 0 when it has measured, 1 when it could not, and 2 on wrong usage.
END
}

fail() {
  printf 'measure.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

misuse() { fail "$1. Run it with --help for the usage." 2; }

need_number() {
  case $2 in
    '' | . | *[!0-9.]* | *.*.*) misuse "$1 must be a number of 0 or more, not '$2'" ;;
  esac
}

is_less() { awk -v a="$1" -v b="$2" 'BEGIN { exit !(a + 0 < b + 0) }'; }

# Sets `path` to the absolute form of a path that the user gave.
locate() {
  case $1 in
    '') misuse "a path is empty" ;;
    /*) path=$1 ;;
    *) path=$origin/$1 ;;
  esac
}

ff() { "$ffmpeg" -nostdin -v error "$@" 2>log || fail "FFmpeg failed: $(tail -n 1 log)"; }

# probe NAME STREAM FIELD
probe() { "$ffprobe" -v quiet -select_streams "$2" -show_entries "stream=$3" -of default=nw=1:nk=1 "$1" | sed -n 1p; }

# load NAME FILE links FILE as NAME, so that FFmpeg never takes a part of its name for an option, a protocol or a
# pattern. It sets width, height, rate and length; sets `rgb` to the filters that give RGB from time 0; and writes
# NAME.steps, which has each frame's time and its difference from the frame before.
load() {
  locate "$2"
  [ -f "$path" ] || fail "'$2' is not a file"
  [ -r "$path" ] || fail "'$2' cannot be read"
  ln -s "$path" "$1"
  coded_height=$(probe "$1" V:0 height)
  [ -n "$coded_height" ] || fail "'$2' is not a video or a picture"

  # Players take untagged HD for BT.709, and FFmpeg takes it for BT.601.
  matrix=auto
  if [ "$(probe "$1" V:0 color_space)" = unknown ] && [ "$coded_height" -ge 720 ]; then matrix=bt709; fi
  rgb="setpts=PTS-STARTPTS,scale=round(iw*sar):ih:in_color_matrix=$matrix:flags=bicubic+accurate_rnd+full_chroma_int"
  rgb="$rgb,setsar=1"
  case $(probe "$1" V:0 color_transfer) in
    smpte2084 | arib-std-b67) printf "measure.sh: '%s' is HDR, so its colours read too dull\n" "$2" >&2 ;;
  esac

  # A decoded frame has the size that a player shows, after any rotation.
  "$ffmpeg" -nostdin -v quiet -i "$1" -map 0:V:0 -vf "$rgb" -frames:v 1 "$1.ppm" || :
  [ -s "$1.ppm" ] || fail "no frame of '$2' can be decoded"
  { read -r _ && read -r width height; } <"$1.ppm"

  change="scale=160:90:flags=area,format=yuv444p,tblend=all_mode=difference,signalstats"
  ff -i "$1" -map 0:V:0 -vf "setpts=PTS-STARTPTS,$change,metadata=print:file=$1.stats" -f null -
  [ ! -s log ] || printf "measure.sh: '%s' is damaged, so only what decodes is measured\n" "$2" >&2
  awk -F '[:=]' '
    BEGIN { print 0, 0 }
    /^frame/ { time = $NF + 0 }
    /\.YAVG=/ { step = $2 }
    /\.UAVG=/ { step += $2 / 2 }
    /\.VAVG=/ { print time, step + $2 / 2 }
  ' "$1.stats" >"$1.steps"
  # The rate is that of the usual gaps between frames, since a screen recording has none while nothing changes.
  awk 'NR > 1 { print $1 - time, $1 } { time = $1 }' "$1.steps" | sort -n | awk '
    { gap[NR] = $1; if ($2 > last) last = $2 }
    END {
      for (i = 1; i <= NR && gap[i] <= 1.5 * gap[int(NR / 2) + 1]; i++) sum += gap[i]
      if (sum > 0) printf "%.4g %.3f\n", (i - 1) / sum, last + sum / (i - 1)
      else print 0, 0
    }
  ' >facts
  read -r rate length <facts
}

load_video() {
  load "$@"
  is_less 0 "$length" || fail "'$2' has only one frame"
}

# events NAME THRESHOLD prints "cut TIME", "flash TIME", "hold FROM TO" and "move FROM TO EASING AMOUNT", in order.
events() {
  awk -v threshold="$2" -v end="$length" '
    # How many steps in the fifth of a second to one side of step i are a third of its size or more.
    function rivals(i, side,    j, count) {
      for (j = i + side; j >= 2 && j <= NR && ((j - i) ^ 2 <= 4 || (time[j] - time[i]) ^ 2 < 0.21 ^ 2); j += side)
        count += (step[j] * 3 > step[i])
      return count
    }
    # Fast motion has rivals, even if each of its frames is shown thrice. A flash is its own one rival.
    function is_sudden(i) { return step[i] > threshold && rivals(i, -1) + rivals(i, 1) < 2 }
    function hold(to) {
      if (to - reached > 0.1) printf "hold %.3f %.3f\n", reached, to
      reached = to
    }
    # Ends the move of the steps from `first` to `last`. Its easing is told by where in it the change lies.
    function move(    j, sum, moment, spread, place, easing) {
      if (!first) return
      for (j = first; j <= last; j++) {
        place = (j - first + 0.5) / (last - first + 1) - 0.5
        sum += step[j]
        moment += step[j] * place
        spread += step[j] * place * place
      }
      easing = spread / sum < 0.068 ? "in-out" : "steady"
      if (moment / sum < -0.07) easing = "out"
      if (moment / sum > 0.07) easing = "in"
      if (last - first < 2) easing = "jump"
      # Less than this is the noise of compression.
      if (sum >= 1) {
        hold(time[first - 1])
        printf "move %.3f %.3f %s %.0f\n", time[first - 1], time[last], easing, sum
        reached = time[last]
      }
      first = 0
    }
    { time[NR] = $1; step[NR] = $2 }
    END {
      for (i = 2; i <= NR; i++) {
        if (is_sudden(i)) {
          move()
          hold(time[i])
          # Into one frame and out of it again by as much.
          is_flash = is_sudden(i + 1) && (step[i] - step[i + 1]) ^ 2 < (step[i] / 10) ^ 2
          printf "%s %.3f\n", (is_flash ? "flash" : "cut"), time[i]
          if (is_flash) reached = time[++i]
        } else if (step[i] >= 0.04) {
          if (first && time[i - 1] - time[last] > 0.11) move()
          if (!first) first = i
          last = i
        }
      }
      move()
      hold(end)
    }
  ' "$1.steps"
}

# shots NAME THRESHOLD prints "FROM TO" for each shot.
shots() {
  events "$@" | awk -v end="$length" 'BEGIN { from = "0.000" } $1 == "cut" { print from, $2; from = $2 } END { print from, end }'
}

# pick NAME reads times in rising order, and prints "INDEX TIME" of the frame that shows at each. None is repeated.
pick() {
  awk 'NR == FNR { time[count++] = $1; next }
    { while (at + 1 < count && time[at + 1] <= $1 + 0.0006) at++ }
    !seen[at + 0]++ { printf "%d %.3f\n", at, time[at + 0] }' "$1.steps" -
}

# only FILE prints the filters that keep the frames that `pick` wrote there, one a second.
only() { awk '{ list = list (NR > 1 ? "+" : "") "eq(n\\," $1 ")" } END { print "select=" list ",setpts=N/TB" }' "$1"; }

# thin COUNT passes on at most that many lines, evenly spread, with the first and the last.
thin() {
  awk -v most="$1" '{ line[NR] = $0 }
    END { for (i = 0; i < most && i < NR; i++) print line[1 + (NR > most ? int(i * (NR - 1) / (most - 1)) : i)] }'
}

run_cuts() {
  [ $# -eq 1 ] || [ $# -eq 2 ] || misuse "cuts takes a video, and perhaps a threshold"
  need_number THRESHOLD "${2-$CUT}"
  load_video a "$1"
  echo "video ${width}x$height $length s $rate fps"
  shots a "${2-$CUT}" | awk '{ printf "shot %d %s %s lasts %.3f\n", NR, $1, $2, $2 - $1 }'
}

run_timing() {
  [ $# -eq 1 ] || misuse "timing takes one video"
  load_video a "$1"
  events a "$CUT"
  [ -n "$(probe a a:0 index)" ] || return 0
  ff -i a -map 0:a:0 -af "aresample=async=1:first_pts=0,silencedetect=-45dB:d=0.15,ametadata=print:file=quiet" -f null -
  awk -F = -v end="$length" '
    function sound(to) { if (to - from > 0.01) printf "sound %.3f %.3f\n", from, to }
    /silence_start/ { sound($2); from = end }
    /silence_end/ { from = $2 }
    END { sound(end) }
  ' quiet
}

run_palette() {
  [ $# -eq 1 ] || [ $# -eq 3 ] || misuse "palette takes a video or a picture, and perhaps two times"
  if [ $# -eq 3 ]; then
    need_number FROM "$2"
    need_number TO "$3"
    is_less "$2" "$3" || misuse "FROM must be less than TO"
  fi
  load a "$1"
  [ $# -eq 1 ] || is_less "$2" "$length" || fail "'$1' ends at $length s, before $2"
  awk -v from="${2-0}" -v to="${3-$length}" -v end="$length" \
    'BEGIN { if (to > end) to = end; for (i = 0.5; i < 20; i++) print from + (to - from) * i / 20 }' | pick a >picked
  # Each row has 96 pixels, then the 96 that lie a little further on. Where the two differ there is an edge, whose
  # blend is no colour of the design.
  grid=scale=96:54:flags=neighbor
  ff -i a -filter_complex "[0:V:0]$(only picked),$rgb,format=gbrap,split[a][b];[a]crop=iw-2:ih-2:0:0,${grid}[c];
    [b]crop=iw-2:ih-2:2:2,${grid}[d];[c][d]hstack,format=rgba" -r 1 -f rawvideo pixels
  od -An -v -tu1 pixels | awk '
    {
      for (i = 1; i < NF; i += 4) {
        r = $i; g = $(i + 1); b = $(i + 2); column = pixel % 96
        if (pixel++ % 192 < 96) { first_r[column] = r; first_g[column] = g; first_b[column] = b; continue }
        if ($(i + 3) < 128 || (r - first_r[column]) ^ 2 + (g - first_g[column]) ^ 2 + (b - first_b[column]) ^ 2 > 16 ^ 2) continue
        bin = int(r / 8) * 1024 + int(g / 8) * 32 + int(b / 8)
        count[bin]++; red[bin] += r; green[bin] += g; blue[bin] += b
      }
    }
    END { for (bin in count) print count[bin], red[bin] / count[bin], green[bin] / count[bin], blue[bin] / count[bin] }
  ' | sort -rn | awk '
    # The commonest shade names a colour, and rarer ones near it add to its share.
    {
      for (i = 1; i <= colours; i++) if ((red[i] - $2) ^ 2 + (green[i] - $3) ^ 2 + (blue[i] - $4) ^ 2 < 20 ^ 2) break
      if (i > colours) { colours = i; red[i] = $2; green[i] = $3; blue[i] = $4 }
      count[i] += $1; total += $1
    }
    END {
      for (i = 1; i <= colours; i++) {
        share = 100 * count[i] / total
        if (share >= 0.1) printf "#%02x%02x%02x %.1f%%\n", int(red[i] + 0.5), int(green[i] + 0.5), int(blue[i] + 0.5), share
      }
    }
  ' | sort -k 2,2rn | sed -n 1,8p >colours
  [ -s colours ] || fail "'$1' has no main colour: it is transparent, or noise"
  cat colours
}

run_frames() {
  [ $# -ge 2 ] || misuse "frames takes a video and a folder, and perhaps times"
  [ $# -le 50 ] || misuse "frames takes at most 48 times"
  video=$1
  locate "$2"
  folder=$path
  [ ! -e "$folder" ] || { [ -d "$folder" ] && [ -z "$(ls -A "$folder")" ]; } || fail "'$2' must be a new or empty folder"
  shift 2
  for time; do need_number TIME "$time"; done
  load_video a "$video"
  for time; do is_less "$time" "$length" || fail "'$video' ends at $length s, so it has no frame at $time"; done
  if [ $# -gt 0 ]; then
    printf '%s\n' "$@" | sort -n | pick a >picked
  else
    events a "$CUT" | awk -v end="$length" 'BEGIN { print 0 } NF > 2 { print ($2 + $3) / 2 } END { print end }' |
      pick a | thin 24 >picked
  fi
  count=$(awk 'END { print NR }' picked)
  columns=$((count < 4 ? count : 4))
  ff -i a -map 0:V:0 -vf "$(only picked),$rgb,format=rgb24" -r 1 key-%d.png
  ff -i key-%d.png -vf "$SMALL,tile=${columns}x$(((count + 3) / 4)):padding=4:color=gray" -frames:v 1 sheet.png
  mkdir -p "$folder" 2>log || fail "$(cat log)"
  number=0
  while read -r _ time; do
    number=$((number + 1))
    name=$(printf '%02d-%s.png' "$number" "$time")
    mv "key-$number.png" "$folder/$name"
    printf 'frame %s %s\n' "$time" "$folder/$name"
  done <picked
  mv sheet.png "$folder/sheet.png"
  printf 'sheet %s\n' "$folder/sheet.png"
}

run_compare() {
  [ $# -eq 2 ] || [ $# -eq 3 ] || misuse "compare takes two videos, and perhaps a new PNG file"
  if [ $# -eq 3 ]; then
    locate "$3"
    sheet=$path
    [ ! -e "$sheet" ] || fail "'$3' exists already"
    [ -d "${sheet%/*}/" ] || fail "the folder of '$3' does not exist"
  fi
  load_video b "$2"
  shots b "$CUT" >b.shots
  b_rgb=$rgb b_width=$width b_height=$height b_length=$length b_rate=$rate
  load_video a "$1"
  shots a "$CUT" >a.shots
  # One frame of the slower video.
  slack=$(awk -v a="$rate" -v b="$b_rate" 'BEGIN { print 1 / (a < b ? a : b) + 0.002 }')

  awk -v w="$width" -v h="$height" -v bw="$b_width" -v bh="$b_height" -v a="$length" -v b="$b_length" -v slack="$slack" '
    BEGIN {
      printf "%s shape %dx%d remake %dx%d\n", ((w / h * bh / bw - 1) ^ 2 < 0.01 ^ 2 ? "ok" : "DIFFERS"), w, h, bw, bh
      printf "%s length %.3f remake %.3f\n", ((a - b) ^ 2 <= slack ^ 2 ? "ok" : "DIFFERS"), a, b
    }'

  # Two cuts are a pair if each is the other one nearest to it, and they lie within half a second.
  awk -v slack="$slack" '
    function nearest(time, list, count,    i, best) {
      for (i = 2; i <= count; i++) if (!best || (list[i] - time) ^ 2 < (list[best] - time) ^ 2) best = i
      return best
    }
    NR == FNR { a[as = FNR] = $1; next }
    { b[bs = FNR] = $1 }
    END {
      for (i = 2; i <= as; i++) {
        j = nearest(a[i], b, bs)
        if (j && (b[j] - a[i]) ^ 2 <= 0.5 ^ 2 && nearest(b[j], a, as) == i) {
          paired[j] = 1
          printf "%s cut %s remake %s\n", ((b[j] - a[i]) ^ 2 <= slack ^ 2 ? "ok" : "DIFFERS"), a[i], b[j]
        } else printf "DIFFERS cut %s remake none\n", a[i]
      }
      for (j = 2; j <= bs; j++) if (!paired[j]) printf "DIFFERS cut none remake %s\n", b[j]
    }
  ' a.shots b.shots

  # A long shot may hold several scenes, so it is judged in parts of at most 3 s.
  awk '{
    parts = int(($2 - $1 + 2.999) / 3)
    for (i = 0; i < parts; i++) print $1 + ($2 - $1) * i / parts, $1 + ($2 - $1) * (i + 1) / parts
  }' a.shots >a.parts

  # Ten times a second, the difference in each of 16 by 16 cells.
  small="format=gbrp,scale=192:192:flags=area"
  ff -i a -i b -filter_complex "[0:V:0]fps=10:round=up,$rgb,${small}[a];[1:V:0]fps=10:round=up,$b_rgb,${small}[b];
    [a][b]blend=all_mode=difference:shortest=1,scale=16:16:flags=area+accurate_rnd,format=rgb24" -f rawvideo cells
  od -An -v -tu1 cells | awk -v w="$width" -v h="$height" -v slack="$slack" '
    NR == FNR { from[parts = FNR] = $1; to[FNR] = $2; next }
    {
      for (i = 1; i <= NF; i++) {
        if (byte % 768 == 0) {
          time = byte / 7680
          while (part < parts && time >= to[part + 0] - 0.0006) part++
          # A cut that is on time may still fall on either side of a sample.
          counts = (part == 1 || time - from[part] > slack) && (part == parts || to[part] - time > slack)
          samples[part] += counts
          frame = 0
        }
        if (counts) { cell[part, int(byte % 768 / 3)] += $i; frame += $i }
        if (++byte % 768 == 0 && counts && frame >= worst[part]) { worst[part] = frame; when[part] = time }
      }
    }
    END {
      for (part = 1; part <= parts; part++) {
        if (!samples[part]) { printf "unmeasured picture %.3f %.3f\n", from[part], to[part]; continue }
        mean = top = at = 0
        for (i = 0; i < 256; i++) {
          level = cell[part, i] / samples[part] / 3
          mean += level / 256
          if (level > top) { top = level; at = i }
        }
        printf "%s picture %.3f %.3f mean %.1f worst %.0f near %d,%d at %.3f\n", (mean <= 5 && top <= 25 ? "ok" : "DIFFERS"), \
          from[part], to[part], mean, top, (at % 16 + 0.5) * w / 16, (int(at / 16) + 0.5) * h / 16, when[part]
      }
    }
  ' a.parts - >pictures
  cat pictures

  [ $# -eq 3 ] || return 0
  # The worst moments of the eight worst parts, in order of time.
  awk 'NF > 4 { print $8, $NF }' pictures | sort -rn | sed -n 1,8p | awk '{ print int($2 * 10 + 0.5) }' | sort -n >picked
  [ -s picked ] || fail "no shot is long enough to compare"
  keep="fps=10:round=up,$(only picked)"
  size="format=gbrp,scale=$((width > height ? 640 : 640 * width / height)):$((width > height ? 640 * height / width : 640))"
  ff -i a -i b -filter_complex "[0:V:0]$keep,$rgb,$size,setsar=1,split[a][c];[1:V:0]$keep,$b_rgb,$size,setsar=1,split[b][d];
    [c][d]blend=all_mode=difference[e];[a][b][e]hstack=3,tile=1x$(awk 'END { print NR }' picked):padding=4:color=gray" \
    -frames:v 1 sheet.png
  mv sheet.png "$sheet"
  printf 'sheet %s\n' "$sheet"
}

CUT=6
SMALL=scale=480:480:force_original_aspect_ratio=decrease

case ${1-} in
  cuts | timing | palette | frames | compare) ;;
  -h | --help) usage && exit ;;
  '') usage >&2 && exit 2 ;;
  *) misuse "there is no command '$1'" ;;
esac

origin=$PWD
ffmpeg=$(command -v "${MOTIONBOX_FFMPEG:-ffmpeg}") || fail "FFmpeg was not found. Put it on PATH, or set MOTIONBOX_FFMPEG."
ffprobe=$(command -v "${MOTIONBOX_FFPROBE:-ffprobe}") || fail "FFprobe was not found. Put it on PATH, or set MOTIONBOX_FFPROBE."
locate "$ffmpeg" && ffmpeg=$path
locate "$ffprobe" && ffprobe=$path
locate "${TMPDIR:-/tmp}"
scratch=$(mktemp -d "$path/measure.XXXXXX")
trap 'cd / && rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT PIPE TERM
cd "$scratch"

command=$1
shift
"run_$command" "$@"
