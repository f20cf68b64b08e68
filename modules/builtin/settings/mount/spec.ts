import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'

export const mount = defineSpec({
  name: 'mount',
  about: 'Keeps a file system in /etc/fstab, and mounts or unmounts it. It never turns swap on or off.',
  args: {
    path: required(path, 'The mount point, or `swap` or `none` for swap.', ['name']),
    state: required(
      oneOf('mounted', 'present', 'ephemeral', 'remounted', 'unmounted', 'absent', 'absent_from_fstab'),
      '`present` and `absent_from_fstab` only edit fstab; `ephemeral`, `remounted` and `unmounted` leave it alone. `absent` also unmounts what fstab listed, and removes its folder.',
    ),
    src: optional(path, 'What to mount. `mounted`, `present` and `ephemeral` need it, and `fstype`.'),
    fstype: optional(text, 'The type of file system.'),
    opts: defaulted(text, 'defaults', 'The mount options, joined by commas.'),
    opts_no_log: defaulted(flag, false, 'Keep `opts` out of the result, and fstab out of diffs.'),
    boot: defaulted(flag, true, 'Whether it is mounted at boot; false adds `noauto`.'),
    dump: defaulted(text, '0', "The fifth field of fstab's line."),
    passno: defaulted(text, '0', 'The sixth field: its turn to be checked at boot.'),
    fstab: defaulted(path, '/etc/fstab', 'The file to edit.'),
    backup: defaulted(flag, false, 'Keep a copy of fstab beside it.'),
  },
  returns: {
    name: 'The mount point; also `src`, `fstype`, `opts`, `dump`, `passno`, `boot` and `fstab`.',
    backup_file: 'The copy of fstab, if one was made.',
  },
  readsAhead: true,
})
