import { defineSpec, oneOf, required, text } from '#protocol/spec.ts'

export const dpkgSelections = defineSpec({
  name: 'dpkg_selections',
  about: 'Puts a Debian package on hold, or lifts the hold. It installs and removes nothing.',
  restsOnCommands: true,
  args: {
    name: required(text, 'The package.'),
    selection: required(oneOf('install', 'hold', 'deinstall', 'purge'), 'What dpkg should record for it.'),
  },
  returns: { before: 'The selection that it had.', after: 'The one that it has now.' },
  readsAhead: true,
})
