import { flag, listOf, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, defineStep, optional, signature, type ArgsOf } from '#protocol/spec.ts'
import { PACKAGE_OUTPUT, packageState, type StaleLists } from '../arguments.ts'

export const dnf = defineSpec({
  name: 'dnf',
  aliases: ['yum'],
  about: 'Installs, upgrades or removes RPM packages, with dnf or else yum.',
  args: {
    name: optional(listOf(text), 'The packages, each perhaps with `-VERSION` and `*`.', ['pkg']),
    state: defaulted(packageState, 'present', 'Whether they are installed.'),
    update_cache: defaulted(flag, false, 'Refresh the metadata first.', ['expire-cache']),
    enablerepo: defaulted(listOf(text), [], 'Repositories to use for this task.'),
    disablerepo: defaulted(listOf(text), [], 'Repositories to leave out for this task.'),
    exclude: defaulted(listOf(text), [], 'Packages to leave alone.'),
    disable_excludes: optional(text, 'Ignore the excludes of this repository, of `main`, or `all`.'),
    disable_gpg_check: defaulted(flag, false, 'Allow unsigned packages.'),
    allow_downgrade: defaulted(flag, false, 'Allow an older version.'),
  },
  returns: PACKAGE_OUTPUT,
  agent: signature<StaleLists>(),
})

export const dnfRefresh = defineStep<ArgsOf<typeof dnf>>('dnf_refresh')
