import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, integer, listOf, oneOf, path, text } from '../types.ts'

const state = oneOf('present', 'installed', 'latest', 'absent', 'removed')
const output = { stdout: 'What the package manager printed, if it ran; also `stderr`.' }

export const anyPackage = defineSpec({
  name: 'package',
  about: 'Installs or removes packages with apt, dnf or yum, whichever the host has.',
  args: {
    name: required(listOf(text), 'The packages.', ['pkg']),
    state: defaulted(state, 'present', 'Whether they are installed.'),
    update_cache: defaulted(flag, false, 'Refresh the package lists first.'),
    use: defaulted(oneOf('auto', 'apt', 'dnf', 'yum'), 'auto', 'The package manager.'),
  },
  returns: output,
})

export const apt = defineSpec({
  name: 'apt',
  about: 'Installs, upgrades or removes Debian packages.',
  args: {
    name: optional(listOf(text), 'The packages, each perhaps with `=VERSION`; both may hold `*`.', ['package', 'pkg']),
    deb: optional(path, 'A .deb file on the host to install.'),
    state: defaulted(oneOf('present', 'latest', 'absent'), 'present', 'Whether they are installed.'),
    upgrade: optional(oneOf('dist', 'full', 'safe', 'yes', 'no', 'True', 'False'), 'Upgrade every package.'),
    update_cache: defaulted(flag, false, 'Refresh the package lists first.', ['update-cache']),
    cache_valid_time: defaulted(integer, 0, 'Refresh the lists only if they are older than this many seconds.'),
    purge: defaulted(flag, false, 'Remove configuration files too.'),
    autoremove: defaulted(flag, false, 'Remove dependencies that nothing needs any more.'),
    only_upgrade: defaulted(flag, false, 'Pass over packages that are not installed.'),
    install_recommends: optional(flag, 'Install recommended packages too.', ['install-recommends']),
    default_release: optional(text, 'The release to prefer.', ['default-release']),
    allow_downgrade: defaulted(flag, false, 'Allow an older version.', ['allow-downgrade', 'allow_downgrades']),
    allow_change_held_packages: defaulted(flag, false, 'Allow changes to packages that are on hold.'),
    allow_unauthenticated: defaulted(flag, false, 'Allow unsigned packages.', ['allow-unauthenticated']),
    force: defaulted(flag, false, 'All three of the `allow_` arguments.'),
    force_apt_get: optional(flag, 'Has no effect, since apt-get is always used.'),
    dpkg_options: defaulted(listOf(text), ['force-confdef', 'force-confold'], 'Options for dpkg, without dashes.'),
    lock_timeout: defaulted(integer, 60, 'Seconds to wait for the lock of dpkg.'),
  },
  returns: { ...output, cache_updated: 'Whether the package lists changed.' },
})

export const dnf = defineSpec({
  name: 'dnf',
  aliases: ['yum'],
  about: 'Installs, upgrades or removes RPM packages, with dnf or else yum.',
  args: {
    name: optional(listOf(text), 'The packages, each perhaps with `-VERSION` and `*`.', ['pkg']),
    state: defaulted(state, 'present', 'Whether they are installed.'),
    update_cache: defaulted(flag, false, 'Refresh the metadata first.', ['expire-cache']),
    enablerepo: defaulted(listOf(text), [], 'Repositories to use for this task.'),
    disablerepo: defaulted(listOf(text), [], 'Repositories to leave out for this task.'),
    exclude: defaulted(listOf(text), [], 'Packages to leave alone.'),
    disable_excludes: optional(text, 'Ignore the excludes of this repository, of `main`, or `all`.'),
    disable_gpg_check: defaulted(flag, false, 'Allow unsigned packages.'),
    allow_downgrade: defaulted(flag, false, 'Allow an older version.'),
  },
  returns: output,
})
