import type { Body, FileBody } from '#protocol/messages.ts'
import { anything, defaulted, defineSpec, flag, optional, path, signature, text } from '#protocol/spec.ts'
import { PATH_FACTS, placed, placing } from '../arguments.ts'

/** A file or folder of the controller, as the agent is told of it. */
export type Offer = { name: string; mode: number } & (
  | { type: 'file'; body: Body | FileBody; secret?: boolean }
  | { type: 'directory'; children: Offer[] }
  | { type: 'link'; target: string }
)

export const copy = defineSpec({
  name: 'copy',
  about: 'Puts a file, a folder or a piece of text on the host. Only content that differs is sent.',
  args: {
    src: optional(path, 'A file or folder, looked up in files/. With a final `/`, only what the folder holds.'),
    content: optional(anything, 'The text to write, instead of `src`. A list or mapping is written as JSON.'),
    remote_src: defaulted(flag, false, '`src` is on the host.'),
    local_follow: optional(flag, 'Copy what symlinks in a folder point to. The default is true unless `remote_src`.'),
    decrypt: defaulted(flag, true, 'Open a source that is encrypted with Ansible Vault.'),
    checksum: optional(text, 'The SHA-1 that the source must have.'),
    ...placing,
  },
  returns: { ...placed, ...PATH_FACTS },
  agent: signature<{ offer?: Offer }>(),
  file: 'writes',
  readsAhead: true,
})
