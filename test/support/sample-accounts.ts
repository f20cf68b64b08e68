// The account files of a small Debian host. alice has the ids of whoever runs the tests, so that she can own files.
export const [UID, GID] = [process.getuid(), process.getgid()]
export const HASH = `$6$salt$${'a'.repeat(86)}`

export const ACCOUNTS = {
  '/etc/passwd': `daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin\nalice:x:${UID}:${GID}:Alice:/home/alice:/bin/sh\n`,
  '/etc/shadow': `daemon:*:20000:0:99999:7:::\nalice:${HASH}:20000:0:99999:7:::\n`,
  '/etc/group': `daemon:x:1:\nstaff:x:${GID}:\nadm:x:4:\nsudo:x:27:alice\n`,
  '/etc/gshadow': 'daemon:*::\nstaff:*::\nadm:*::\nsudo:*:alice:alice\n',
  '/etc/subuid': 'alice:100000:65536\n',
  // System accounts get ids that alice is unlikely to have.
  '/etc/login.defs':
    '# Ranges\nSYS_UID_MIN\t 59000\nSYS_UID_MAX\t59999\nSYS_GID_MIN 59000\nSYS_GID_MAX 59999\nUSERGROUPS_ENAB yes\n',
  '/etc/skel/.profile': 'umask 022\n',
  '/home/alice/notes': 'hers\n',
}
