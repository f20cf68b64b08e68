import { flag, integer, listOf, oneOf, path, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, defineStep, optional, signature } from '#protocol/spec.ts'
import { needsNoPython, PACKAGE_OUTPUT, refreshRetries, type Prepared } from '../arguments.ts'

export const apt = defineSpec({
  name: 'apt',
  about: 'Installs, upgrades or removes Debian packages.',
  restsOnCommands: true,
  args: {
    name: optional(listOf(text), 'The packages, each perhaps with `=VERSION` or `>=VERSION`. Wildcards are allowed.', [
      'package',
      'pkg',
    ]),
    deb: optional(path, 'A .deb file on the host to install, or its URL. Commas separate several.'),
    state: defaulted(
      oneOf('present', 'latest', 'absent', 'build-dep', 'fixed'),
      'present',
      'Whether they are installed. `build-dep` installs what building them needs, and `fixed` also mends broken dependencies.',
    ),
    upgrade: optional(oneOf('dist', 'full', 'safe', 'yes', 'no', 'True', 'False'), 'Upgrade every package.'),
    update_cache: defaulted(flag, false, 'Refresh the package lists first.', ['update-cache']),
    cache_valid_time: defaulted(integer, 0, 'Refresh the lists only if they are older than this many seconds.'),
    ...refreshRetries,
    purge: defaulted(flag, false, 'Remove configuration files too.'),
    autoremove: defaulted(flag, false, 'Remove dependencies that nothing needs any more.'),
    fail_on_autoremove: defaulted(flag, false, 'Fail if installing or upgrading would remove a package.'),
    autoclean: defaulted(flag, false, 'Delete the downloaded packages that are no longer offered.'),
    clean: defaulted(flag, false, 'Delete all downloaded packages first.'),
    policy_rc_d: optional(integer, 'The status of /usr/sbin/policy-rc.d during the task. With 101, no service starts.'),
    only_upgrade: defaulted(flag, false, 'Skip packages that are not installed.'),
    install_recommends: optional(flag, 'Install recommended packages too.', ['install-recommends']),
    default_release: optional(text, 'The release to prefer.', ['default-release']),
    allow_downgrade: defaulted(flag, false, 'Allow an older version.', [
      'allow-downgrade',
      'allow_downgrades',
      'allow-downgrades',
    ]),
    allow_change_held_packages: defaulted(flag, false, 'Allow changes to packages that are on hold.'),
    allow_unauthenticated: defaulted(flag, false, 'Allow unsigned packages.', ['allow-unauthenticated']),
    force: defaulted(flag, false, 'All three of the `allow_` arguments.'),
    force_apt_get: optional(flag, 'Has no effect, since apt-get is always used.'),
    auto_install_module_deps: needsNoPython,
    dpkg_options: defaulted(listOf(text), ['force-confdef', 'force-confold'], 'Options for dpkg, without dashes.'),
    lock_timeout: defaulted(integer, 60, 'Seconds to wait for the locks of apt and dpkg.'),
  },
  returns: { ...PACKAGE_OUTPUT, cache_updated: 'Whether the package lists changed.' },
  agent: signature<Prepared>(),
})

export const aptRefresh = defineStep<{ cache_valid_time: number }>('apt_refresh')
export const aptClean = defineStep('apt_clean')
