# From the samples of scripts/bench to its table, or with $picture to a chart. Ratios are to the
# first peer of a work.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def hundredths: . * 100 | round / 100;
def shown: if . < 0.1 then "\(. * 1000 | hundredths) ms" else "\(hundredths) s" end;
def in_order(key): . as $all | reduce (.[] | key) as $key ([]; if index([$key]) then . else . + [$key] end)
  | map(. as $key | $all | map(select(key == $key)));

def rows: in_order(.work) | map(
  in_order(.peer) | map({work: .[0].work, peer: .[0].peer, times: map(.times[]), memory: (map(.memory) | max)})
  | (.[0].times | median) as $base | map(.ratio = (.times | median) / $base));

def table:
  "| Work | Peer | Median | Spread | Runs | Peak memory | Ratio |", "|---|---|---|---|---|---|---|",
  (.[] | to_entries[] | .key as $place | .value
  | [(if $place == 0 then .work else "" end), .peer, (.times | median | shown),
     (if (.times | length) > 1 then "\(.times | min | shown) to \(.times | max | shown)" else "" end),
     (.times | length), (if .memory then "\(.memory / 1024 | round) MiB" else "" end),
     (if $place > 0 then .ratio | hundredths else "" end)]
  | "| \(map(tostring) | join(" | ")) |");

def chart: [.[] | .[0].peer as $base | .[] | select(.peer == "crossbox") | .base = $base]
  | (length * 24 + 60) as $height | 250 as $left | 200 as $unit
  | "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"790\" height=\"\($height)\" font-family=\"sans-serif\" font-size=\"13\">",
    "<title>The time of crossbox, as a multiple of its peer's</title>",
    "<rect width=\"790\" height=\"\($height)\" fill=\"#fff\"/>",
    "<text x=\"10\" y=\"20\" font-weight=\"bold\">The time of crossbox, as a multiple of its native peer's (shorter is better)</text>",
    (to_entries[] | (.key * 24 + 36) as $y | .value
    | "<text x=\"\($left - 10)\" y=\"\($y + 13)\" text-anchor=\"end\">\(.work)</text>"
      + "<rect x=\"\($left)\" y=\"\($y)\" width=\"\([.ratio, 1.9] | min * $unit | round)\" height=\"17\" fill=\"#1a73e8\"/>"
      + "<text x=\"\($left + 1.95 * $unit)\" y=\"\($y + 13)\">\(.ratio | hundredths) × \(.base)</text>"),
    "<path d=\"M\($left + $unit) 30V\($height - 20)\" stroke=\"#000\"/>",
    "<text x=\"\($left + $unit)\" y=\"\($height - 6)\" text-anchor=\"middle\">the peer</text>", "</svg>";

rows | if $picture then chart else table end
