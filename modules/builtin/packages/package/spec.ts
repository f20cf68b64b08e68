import { defaulted, defineSpec, defineStep, flag, listOf, optional, text } from '#protocol/spec.ts'
import { PACKAGE_OUTPUT, type PackageFile } from '../arguments.ts'

export const anyPackage = defineSpec({
  name: 'package',
  about:
    'Installs or removes packages with apt, dnf or yum, whichever the host has. Other arguments go to that module.',
  open: true,
  restsOnCommands: true,
  args: {
    name: optional(listOf(text), 'The packages.', ['pkg']),
    // These have no default here, where it would hide the `module_defaults` of apt and dnf.
    state: optional(text, 'Any state of that module, such as `latest` or `absent`. Default: `"present"`.'),
    update_cache: optional(flag, 'Refresh the package lists first. Default: `false`.'),
    use: defaulted(text, 'auto', 'The package manager. `auto` goes by `ansible_package_use`, or else by the host.'),
  },
  returns: PACKAGE_OUTPUT,
})

export const packageManager = defineStep<{}, { name: string | undefined }>('package_manager')

export const openPackageFiles = defineStep<
  { sources: string[]; format: 'deb' | 'rpm'; validate_certs: boolean; forHost: string },
  { packageFiles: PackageFile[]; downloads: string[] }
>('open_package_files')

export const discardPackageFiles = defineStep<{ downloads: string[] }>('discard_package_files')
