import type { KnownLine } from './known-line.ts'

/** etcd-data knows the lines about damaged and lost data. */
export const ETCD_LINES: KnownLine[] = [
  {
    sample: 'flag provided but not defined: -experimental-enable-v2v3',
    pattern: /flag provided but not defined/,
    cause: 'It is given a flag that its version does not have',
    advice: 'Remove it from the settings of its unit. For a static pod, `nodemend run fix-manifest` does that.',
  },
  {
    sample: 'invalid value "soon" for flag -heartbeat-interval: parse error',
    pattern: /invalid (?:boolean )?value .* for |failed to verify flags|error verifying flags/,
    cause: 'It rejects one of its settings',
    advice: 'Correct the setting that its log names.',
  },
  {
    sample: 'error validating peerURLs: member count is unequal',
    pattern:
      /member count is unequal|unmatched member while checking PeerURLs|couldn't find local name|but missing from --initial/,
    cause: 'It has an --initial-cluster that does not fit its cluster',
    advice: 'Give it exactly the names and peer URLs that the other members list, with its own.',
  },
  {
    sample: 'request cluster ID mismatch',
    pattern: /cluster ID mismatch/,
    cause: 'It belongs to another cluster than its peers',
    advice: 'Decide which data is right. Then use replace-etcd-member on the members that have the other.',
    isWarning: true,
  },
  {
    sample: 'invalid downgrade; server version is lower than determined cluster version',
    pattern: /invalid downgrade|cluster cannot be downgraded/,
    cause: 'It is older than the version that has written its data',
    advice: 'Run the version that it had before.',
  },
  {
    sample: 'db file is flocked by another process, or taking too long',
    pattern: /db file is flocked by another process|file already locked/,
    cause: 'It finds its data locked by another etcd',
    advice: 'Stop the other one, which may be a unit from a package or a container that was left behind.',
    isWarning: true,
  },
  {
    sample: 'cannot access data directory: open /var/lib/etcd/.touch: permission denied',
    pattern: /cannot access (?:data|member) directory|open \S+\/member\S*: permission denied/,
    cause: 'It may not open its data folder',
    advice: 'Give the folder to the user that etcd runs as. With SELinux, look for denials in the audit log.',
  },
]
