import type { KnownLine } from './known-line.ts'

const KEEPS_IMAGES = 'Do not delete its folder, which holds the images, before you know that the host can pull them.'

export const RUNTIME_LINES: KnownLine[] = [
  {
    sample: 'containerd: failed to load TOML: /etc/containerd/config.toml: (12, 3): parsing error',
    pattern: /failed to (?:load|unmarshal) TOML/i,
    cause: 'It cannot parse its config file',
    advice:
      'Correct the line that its log names. Do not delete the file, since the defaults have another cgroup driver.',
  },
  {
    sample: 'containerd: expected containerd config version equal to or less than `2`, got `3`',
    pattern: /expected containerd config version|invalid (?:disabled )?plugin (?:key )?URI/,
    cause: 'It has a config file for another version of containerd',
    advice: 'Restore the earlier file, or install the version of containerd that this one was written for.',
  },
  {
    sample: 'invalid plugin config: `mirrors` cannot be set when `config_path` is provided',
    pattern: /invalid (?:plugin|cri image) config/,
    cause: 'It rejects the settings of its CRI',
    advice: 'Correct the setting that its log names in config.toml, and restart it.',
    isWarning: true,
  },
  {
    sample: 'failed to recover state: failed to reserve container name "etcd_etcd-cp1_kube-system_0"',
    pattern: /failed to recover state/,
    cause: 'It has damaged records of containers',
    advice: `Start it once with the CRI off, and remove the container in that line with \`ctr -n k8s.io containers rm\`. ${KEEPS_IMAGES}`,
  },
  {
    sample: 'failed to load plugin io.containerd.metadata.v1.bolt error="invalid database"',
    pattern:
      /(?:metadata|bolt|meta\.db).*(?:invalid database|checksum error)|panic: (?:invalid (?:freelist )?page|freepages|page \d+ already)/,
    cause: 'It has a damaged database',
    advice: `Restore /var/lib/containerd from a backup, or move it aside and reboot. ${KEEPS_IMAGES}`,
    isWarning: true,
  },
  {
    sample: 'unable to configure the Docker daemon with file /etc/docker/daemon.json: invalid character',
    pattern: /unable to configure the Docker daemon with file|unable to decode configuration \/etc\/crio/,
    cause: 'It rejects its config file',
    advice: 'Correct the file that its log names, and restart it.',
  },
]
