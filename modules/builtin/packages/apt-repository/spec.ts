import { defaulted, defineSpec, defineStep, flag, mode, optional, required, signature, text } from '#protocol/spec.ts'
import { presence } from '../../files/arguments.ts'
import { needsNoPython, refreshRetries, validate_certs } from '../arguments.ts'

/** A file as it was; without `text` it did not exist. */
export interface FormerFile {
  path: string
  text?: string
  mode?: number
}

export const aptRepository = defineSpec({
  name: 'apt_repository',
  about: "Adds a line to apt's sources, or removes it. If the refresh that follows fails, the files are put back.",
  args: {
    repo: required(text, 'A line that starts with `deb` or `deb-src`, or `ppa:OWNER/NAME`, whose key is added too.'),
    state: presence,
    filename: optional(text, 'The file in sources.list.d, without `.list`. By default it is named after the address.'),
    mode: optional(mode, 'The permissions of the file that gets the line.'),
    codename: optional(text, "The release to use for a PPA, in place of the host's."),
    update_cache: defaulted(flag, true, 'Refresh the package lists after a change.', ['update-cache']),
    ...refreshRetries,
    validate_certs,
    install_python_apt: needsNoPython,
  },
  returns: { sources_added: 'The files that were made.', sources_removed: 'The files that were removed.' },
  agent: signature<{}, { former: FormerFile[] }>(),
})

export const restoreAptSources = defineStep<{ former: FormerFile[] }>('restore_apt_sources')
