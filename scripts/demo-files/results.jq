# Sets the changes that bisection jobs reported beside the commits in $planted. Fails unless each
# was named with its cause, and no other commit's code was blamed.

def percent: (. - 1) * 1000 | round / 10 | if . > 0 then "+\(.)%" else "\(.)%" end;

def describe:
    "  \(.commits[-1][:8]) \"\(.details[-1].subject)\"",
    "  \(.benchmark) \(.ratio | percent) (95% interval \(.interval | map(percent) | join(" to ")))",
    if .cause == "layout" then "  Only the code's placement differs, so it alerts nobody."
    else "  \(.findings[0].summary // "The mechanism is unknown.")" end;

def shows($kind): if $kind == "layout" then .cause else .findings[0].kind end == $kind;

[.[].report.changes[]] as $changes
| ($planted | map(. as $plant | .change =
    ($changes | map(select(.commits == [$plant.id])) | max_by([shows($plant.kind), .ratio]))))
    as $plants
| ($plants | map(select(.kind as $kind | .change | shows($kind))) | length) as $right
| ($changes | map(select(.cause != "layout" and (.commits[-1] | IN($planted[].id) | not))))
    as $others
| ($plants[] | "", "Planted: \(.name), in \(.id[:8])",
    if .change then .change | describe else "  It was not found." end),
  ($others[] | "", "Not planted, and yet named:", describe),
  "",
  "\($right) of \($plants | length) planted commits were named with their cause.",
  if $right > 0 and $right == ($plants | length) and $others == [] then empty
  else "The daemon's log is build/demo/daemon.log.\n" | halt_error(1) end
