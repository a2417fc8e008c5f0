/** Shared by a namespace's clients. */
export const SCRIPTS_CONFIG_MAP = 'openstackclient-sh';

export const INIT_SCRIPT_PATH = '/usr/local/bin/init.sh';

/** Kolla's entrypoint copies what the init container left in `/var/lib/kolla/src` over the image, and runs the command. */
const kollaConfig = (command: string) =>
  JSON.stringify(
    {
      command,
      config_files: [
        { source: '/var/lib/kolla/src/*', dest: '/', merge: true, preserve_properties: true, optional: true },
      ],
    },
    null,
    2,
  );

const INIT = `#!/bin/bash
# Prepares the volumes of the client pod. It never traces, as the environment may hold a password.
set -euo pipefail
uid=$(id -u) gid=$(id -g)

sudo install -d -o "$uid" -g "$gid" -m 0755 /home/cloud-admin

printf '%s\\n' "$FQDN" | sudo tee /mnt/etc/hostname >/dev/null
# Once only: a deployment adds its hosts to this file.
[ -f /mnt/etc/hosts ] || sudo cp /etc/hosts /mnt/etc/hosts

for file in /mnt/ssh-config/*; do
  [ -f "$file" ] || continue
  sudo install -d -m 0700 /root/.ssh
  sudo install -m 0600 "$file" /root/.ssh
  sudo install -d -o "$uid" -g "$gid" -m 0700 /home/cloud-admin/.ssh
  sudo install -o "$uid" -g "$gid" -m 0600 "$file" /home/cloud-admin/.ssh
done

# Hands these paths on to the main container.
keep() {
  for path; do
    if sudo test -e "$path"; then sudo cp -a --parents "$path" /var/lib/kolla/src; fi
  done
}

if compgen -G '/mnt/ca-certs/*' >/dev/null; then
  sudo install -m 0644 /mnt/ca-certs/* /etc/pki/ca-trust/source/anchors
  sudo update-ca-trust
  keep /etc/pki/ca-trust
fi

if [ -n "\${IPA_SERVER:-}" ]; then
  if ! sudo test -f /etc/ipa/default.conf; then
    printf '%s\\n' "$IPA_SERVER_PASSWORD" | sudo ipa-client-install --unattended --force-join \\
      --hostname="$FQDN" --server="$IPA_SERVER" --domain="$IPA_DOMAIN" --realm="$IPA_REALM" \\
      --principal="$IPA_SERVER_USER" --no-ntp --no-nisdomain --no-ssh --no-sshd --no-sudo --no-dns-sshfp
  fi
  sudo ipa-certupdate
  keep /etc/ipa /etc/krb5.conf /etc/krb5.conf.d /etc/krb5.keytab /etc/openldap /etc/pki /var/lib/ipa-client
fi
`;

export const SCRIPTS = {
  'init.sh': INIT,
  'kolla_config.json': kollaConfig('/bin/sleep infinity'),
  'kolla_config_init.json': kollaConfig(INIT_SCRIPT_PATH),
};
