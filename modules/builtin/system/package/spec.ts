import { defaulted, defineSpec, defineStep, flag, listOf, oneOf, required, text } from '#protocol/spec.ts'
import { PACKAGE_OUTPUT, packageState } from '../arguments.ts'

export const anyPackage = defineSpec({
  name: 'package',
  about: 'Installs or removes packages with apt, dnf or yum, whichever the host has.',
  args: {
    name: required(listOf(text), 'The packages.', ['pkg']),
    state: defaulted(packageState, 'present', 'Whether they are installed.'),
    update_cache: defaulted(flag, false, 'Refresh the package lists first.'),
    use: defaulted(oneOf('auto', 'apt', 'dnf', 'yum'), 'auto', 'The package manager.'),
  },
  returns: PACKAGE_OUTPUT,
})

export const packageManager = defineStep<{}, { name: string | undefined }>('package_manager')
