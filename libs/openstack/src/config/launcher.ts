/**
 * Runs a service on any image that has it and Apache with mod_wsgi: `launch.sh <service> serve`, or
 * `launch.sh <service> manage <arguments>`. It needs no more than a POSIX shell, and writes only to /tmp.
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
[ "$action" = serve ] || exec "$manage" "$@"

httpd=$(command -v apache2 || command -v httpd) || fail 'it has no Apache, as apache2 or httpd'
for modules in /usr/lib/apache2/modules /usr/lib64/httpd/modules /usr/lib/httpd/modules ''; do
  [ ! -d "$modules" ] || break
done
[ -n "$modules" ] || fail "Apache's modules are in none of the usual folders"

load() {
  "$httpd" -l | grep -q "mod_$1.c" && return
  for file in "$modules/mod_$1.so" "$modules/mod_$1"_python3.so; do
    [ ! -f "$file" ] || { printf 'LoadModule %s_module %s\n' "$1" "$file" && return; }
  done
  fail "Apache has no mod_$1"
}

{
  for module in mpm_event unixd log_config authz_core alias wsgi; do load "$module"; done
  if grep -q SSLEngine "/etc/$service/httpd.conf"; then load ssl; fi
  # A service in a virtual environment has its command in that environment's bin.
  environment=$(dirname "$(dirname "$(readlink -f "$manage")")")
  [ ! -f "$environment/pyvenv.cfg" ] || echo "WSGIPythonHome $environment"
} >/tmp/image.conf
exec "$httpd" -d /tmp -f "/etc/$service/httpd.conf" -DFOREGROUND
`;

/** mod_wsgi's entry point. The function that it calls is in every release, unlike the services' own scripts. */
export const wsgiScript = (module: string, factory: string): string =>
  [
    'import sys',
    '',
    `import ${module}`,
    '',
    "# oslo.config would take Apache's arguments for its own.",
    'del sys.argv[1:]',
    `application = ${module}.${factory}()`,
    '',
  ].join('\n');
