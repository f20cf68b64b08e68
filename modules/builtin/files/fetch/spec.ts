import { defaulted, defineSpec, defineStep, flag, path, required } from '#protocol/spec.ts'

export const fetch = defineSpec({
  name: 'fetch',
  about:
    'Brings a file from the host to the controller. A preview skips it, and a rollback leaves the copy. ' +
    'Other arguments, such as `mode`, have no effect in Ansible either, and get a warning.',
  args: {
    src: required(path, 'The file on the host.'),
    dest: required(path, 'A folder on the controller, relative to the playbook. The file lands in DEST/HOST/SRC.'),
    flat: defaulted(
      flag,
      false,
      '`dest` is the file itself, or with a final `/` the folder that it goes straight into.',
    ),
    fail_on_missing: defaulted(flag, true, 'Fail if the file cannot be read.'),
    validate_checksum: defaulted(flag, true, "Check what arrived against the host's checksum."),
  },
  returns: { dest: 'The path on the controller.', checksum: 'The SHA-1 of the content.' },
  open: true,
  skipsPreview: true,
})

/** Sends the file, unless its SHA-1 is the `known` one. */
export const sendFile = defineStep<{ src: string; known?: string }, { checksum: string; isPrivate: boolean }>(
  'send_file',
)
