import { flag, integer, listOf, oneOf, path, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, defineStep, optional, signature, type ArgsOf } from '#protocol/spec.ts'
import { needsNoPython, validate_certs, type Prepared } from '../arguments.ts'

export const dnf = defineSpec({
  name: 'dnf',
  aliases: ['yum', 'dnf5'],
  about: 'Installs, upgrades or removes RPM packages, with dnf or else yum.',
  restsOnCommands: true,
  args: {
    name: optional(
      listOf(text),
      'Packages, perhaps with `-VERSION`, `*` or `>= VERSION`; `@GROUP`; or .rpm files and their URLs.',
      ['pkg'],
    ),
    state: optional(
      oneOf('present', 'installed', 'latest', 'absent', 'removed'),
      'Whether they are installed. Default: `"present"`, unless `autoremove` is set.',
    ),
    list: optional(text, 'Only list `installed`, `available`, `updates`, `repos`, or the packages of this name.'),
    update_cache: defaulted(flag, false, 'Refresh the metadata first.', ['expire-cache']),
    cacheonly: defaulted(flag, false, 'Use only the metadata that the host has.'),
    enablerepo: defaulted(listOf(text), [], 'Repositories to use for this task.'),
    disablerepo: defaulted(listOf(text), [], 'Repositories to leave out for this task.'),
    exclude: defaulted(listOf(text), [], 'Packages to leave alone.'),
    disable_excludes: optional(text, 'Ignore the excludes of this repository, of `main`, or `all`.'),
    disable_gpg_check: defaulted(flag, false, 'Allow unsigned packages.'),
    allow_downgrade: defaulted(flag, false, 'Allow an older version.'),
    allowerasing: defaulted(flag, false, 'Allow the removal of packages that are in the way.'),
    autoremove: defaulted(flag, false, 'Remove dependencies that nothing needs any more.'),
    update_only: defaulted(flag, false, 'Only upgrade, and skip packages that are not installed.'),
    security: defaulted(flag, false, 'Take only the upgrades that mend security faults.'),
    bugfix: defaulted(flag, false, 'Take only the upgrades that mend bugs.'),
    best: optional(flag, 'Fail if the highest version cannot be installed.'),
    nobest: optional(flag, 'The opposite of `best`.'),
    skip_broken: defaulted(flag, false, 'Skip packages that are unavailable or whose dependencies are.'),
    install_weak_deps: defaulted(flag, true, 'Install recommended packages too.'),
    download_only: defaulted(flag, false, 'Download the packages, and install nothing.'),
    download_dir: optional(path, 'The folder for `download_only`.'),
    enable_plugin: defaulted(listOf(text), [], 'Plugins to use for this task.'),
    disable_plugin: defaulted(listOf(text), [], 'Plugins to leave out for this task.'),
    conf_file: optional(text, 'The file to read in place of dnf.conf.'),
    installroot: defaulted(text, '/', 'The folder to install into.'),
    releasever: optional(text, "The release to use in place of the host's."),
    sslverify: defaulted(flag, true, 'Verify the certificates of repositories.'),
    validate_certs,
    use_backend: defaulted(
      oneOf('auto', 'dnf', 'yum', 'yum4', 'dnf4', 'dnf5'),
      'auto',
      'Which dnf to run, if the host has both.',
      ['use'],
    ),
    lock_timeout: optional(integer, 'Has no effect, as in Ansible: dnf waits for its lock by itself.'),
    install_repoquery: optional(flag, 'Has no effect, as in Ansible.'),
    auto_install_module_deps: needsNoPython,
  },
  returns: { results: 'A line for each package that was installed or removed, or what `list` found.' },
  agent: signature<Prepared & { refreshed?: boolean }, { needsRefresh?: boolean }>(),
})

export const dnfRefresh = defineStep<ArgsOf<typeof dnf>>('dnf_refresh')
