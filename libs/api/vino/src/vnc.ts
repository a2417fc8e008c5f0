/** VNC reads only eight bytes of a password, and libvirt refuses more. */
export const vncPasswordOf = (password: string): string =>
  password
    .trim()
    .replace(/[^ -~]/g, '')
    .slice(0, 8);
