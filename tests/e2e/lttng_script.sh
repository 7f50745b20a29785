#!/bin/sh
# A script for `lttng`, in the commands of 2.13, that keeps the document of each in a file.
set -eu

step=10
mi() {
	step=$((step + 1))
	lttng --mi xml "$@" >"$step-$1.xml"
}
xpath() { sed 's/ xmlns="[^"]*"//' "$1" | xmllint --xpath "$2" -; }

trap 'kill $daemon; wait $daemon' EXIT
lttng-sessiond --no-kernel --quiet &
daemon=$!
until lttng --no-sessiond list >/dev/null 2>&1; do
	kill -0 $daemon
	sleep 0.02
done

mi create web --output="$PWD/trace"
mi enable-channel --userspace --overwrite --subbuf-size=64k --num-subbuf=8 ring
mi enable-event -u -c ring 'app:*' --loglevel=TRACE_INFO --filter='n > 1 && s == "a*"'
mi enable-event -u -c ring app:one,app:two --loglevel-only=TRACE_ERR
mi disable-event -u -c ring app:two
mi add-context -u -c ring -t vpid -t procname
mi track -u --vpid=12 --vuid=root
mi untrack -u --vgid --all
mi enable-rotation --timer=1h --size=10M
mi disable-rotation --timer
mi disable-channel -u ring
mi list web
mi list --domain web
# Only now: the daemon of LTTng 2.13.9 crashes as it lists a rule with exclusions.
lttng --quiet enable-event -u -c ring 'lib:*' --exclude=lib:noise
mi save web --output-path="$PWD/saved"

mi create box --snapshot --output="$PWD/snapshots"
mi snapshot del-output 1
mi snapshot add-output --name=crash --max-size=64M "$PWD/snapshots"
mi snapshot list-output
mi enable-event -u -a
mi start
mi regenerate statedump
mi save box --output-path="$PWD/saved"
mi stop
mi set-session web

mi create void --no-output
mi save void --output-path="$PWD/saved"

mi add-trigger --name=wake --condition=event-rule-matches --type=user --name='app:*' \
	--log-level=WARNING.. --capture='list[1]' --action=start-session web --rate-policy=once-after:2
mi list-triggers
mi remove-trigger wake

lttng --mi=xml list >sessions
for name in box void web; do
	xpath sessions "concat(//session[name='$name']/name, ' ', //session[name='$name']/snapshot_mode)"
	mi destroy $name
done
lttng start web 2>/dev/null || echo "no web"
