// What can end any program on a node.
import type { KnownLine } from './known-line.ts'

export const ANY_LINES: KnownLine[] = [
  {
    sample: 'inotify_add_watch /sys/fs/cgroup/memory: no space left on device',
    pattern: /inotify\w*\b.*(?:too many open files|no space left)|(?:fsnotify|create) watcher.*too many open files/i,
    cause: "It fails because the host's inotify instances or watches are used up",
    repair: 'prepare-node',
  },
  {
    sample: 'write /var/lib/etcd/member/wal/0.tmp: no space left on device',
    pattern: /\b(?:write|open|mkdir|fallocate)\b.*no space left on device/i,
    cause: 'It cannot write, because a disk is full',
    advice: 'Free space or inodes on the file system of the path in its log, or grow it.',
  },
  {
    sample: 'open /var/lib/kubelet/cpu_manager_state: read-only file system',
    pattern: /\/(?:var|etc|run)\/\S+: read-only file system/i,
    cause: 'It cannot write, because a file system is read-only',
    advice: 'Look in `journalctl -k` for why the kernel has stopped writing there, before you remount it.',
  },
  {
    sample: 'fdatasync /var/lib/etcd/member/snap/db: input/output error',
    pattern: /\/var\/\S+: input\/output error/i,
    cause: 'It meets errors of a disk',
    advice: 'Look at `journalctl -k`, and copy what you need off that disk before you repair it.',
  },
  {
    sample: 'listen tcp 0.0.0.0:6443: bind: address already in use',
    pattern: /bind: address already in use|Address already in use\)/,
    cause: 'It cannot listen, because another process has its port',
    advice: '`ss -ltnp` names the process that has the port. Stop it, and keep it from starting at the next boot.',
  },
  {
    sample: 'runtime: failed to create new OS thread (have 12 already; errno=11)',
    pattern: /failed to create new OS thread|pthread_create failed|fork\/exec \S+: resource temporarily unavailable/,
    cause: 'It cannot start a thread, because process ids are used up',
    advice: '`ps -eo nlwp,pid,comm --sort=-nlwp | head` shows who has them.',
  },
  {
    sample: 'kubelet.service: A process of this unit has been killed by the OOM killer.',
    pattern: /killed by the OOM killer|runtime: out of memory/,
    cause: 'It has run out of memory',
    advice: "Give the host more memory, or raise the component's limit if it has one.",
  },
  {
    sample: 'Failed to locate executable /usr/bin/kubelet: No such file or directory',
    pattern: /Failed to (?:locate executable|execute) |Failed at step EXEC/,
    cause: 'It has a unit whose program is missing, or cannot be run',
    advice: 'Install the same version of its package again, or correct ExecStart in its unit.',
  },
  {
    sample: 'kubelet.service: Failed to load environment files: No such file or directory',
    pattern: /Failed to load environment files/,
    cause: 'It has a unit that names a missing EnvironmentFile',
    advice: '`systemctl cat` shows the unit. Restore that file from a backup or a peer.',
  },
]
