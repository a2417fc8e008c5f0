/**
 * Runs a service on any image that has it and Apache with mod_wsgi: `launch.sh <service> <action>`, where the action is
 * `serve`, `release`, `check`, `manage <arguments>` or `script <name>`. It needs a POSIX shell and the service's Python.
 */
export const LAUNCHER = String.raw`#!/bin/sh
set -eu
service=$1 action=$2
shift 2

fail() {
  echo "This image cannot run $service: $*" >&2
  exit 1
}

PATH=$PATH:/var/lib/openstack/bin:/var/lib/kolla/venv/bin:/usr/sbin
manage=$(command -v "$service-manage") || fail "it has no $service-manage on its PATH"
# A service in a virtual environment has its command in that environment's bin.
environment=$(dirname "$(dirname "$(readlink -f "$manage")")")
python=python3
[ ! -f "$environment/pyvenv.cfg" ] || python=$environment/bin/python
run=$(dirname "$0")/plinth_run.py

case $action in
  manage) exec "$python" "$run" command "$service-manage" "$@" ;;
  script) exec "$python" "$run" script "$@" ;;
  # Exit code 1 is a warning, which does not stop an upgrade.
  check) "$python" "$run" command "$service-status" upgrade check || [ $? = 1 ] || exit 2 && exit ;;
esac

httpd=$(command -v apache2 || command -v httpd) || fail 'it has no Apache, as apache2 or httpd'
for modules in /usr/lib/apache2/modules /usr/lib64/httpd/modules /usr/lib/httpd/modules ''; do
  [ ! -d "$modules" ] || break
done
[ -n "$modules" ] || fail "Apache's modules are in none of the usual folders"

offer() {
  "$httpd" -l | grep -q "mod_$1.c" && return
  for file in "$modules/mod_$1.so" "$modules/mod_$1"_python3.so; do
    [ ! -f "$file" ] || { printf 'LoadModule %s_module %s\n' "$1" "$file" && return; }
  done
  return 1
}

load() { offer "$1" || fail "Apache has no mod_$1"; }

{
  for module in mpm_event unixd log_config authz_core alias wsgi; do load "$module"; done
  if grep -q SSLEngine "/etc/$service/httpd.conf"; then load ssl; fi
  # The user's own directives may need more, which is loaded where the image has it.
  for file in "/etc/$service"/httpd_custom_* /etc/httpd/conf_custom/*.conf; do
    [ -f "$file" ] || continue
    for module in authn_core authz_host authz_user env headers remoteip reqtimeout rewrite setenvif auth_openidc auth_mellon; do
      offer "$module" || true
    done
    break
  done
  [ "$python" = python3 ] || echo "WSGIPythonHome $environment"
} >/tmp/image.conf

# Only now, so that no schema is migrated for an image that could not serve.
if [ "$action" = release ]; then
  "$manage" --version >/dev/termination-log
  exec "$python" "$run" migrations >>/dev/termination-log
fi

"$python" "$run" script start
rm -rf /run/plinth/metrics /tmp/httpd.pid
[ ! -d /run/plinth/tls ] || "$python" "$run" script certificates $$ &
exec "$httpd" -d /tmp -f "/etc/$service/httpd.conf" -DFOREGROUND
`;
