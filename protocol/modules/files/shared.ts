import { defaulted, optional } from '../spec.ts'
import { flag, mode, text } from '../types.ts'

export const ownership = {
  mode: optional(mode, 'The permissions, in octal or as chmod writes them. Without it an existing file keeps its own.'),
  owner: optional(text, 'The owner, by name or number.'),
  group: optional(text, 'The group, by name or number.'),
}

export const backup = defaulted(
  flag,
  false,
  'Keep a dated copy beside the file. For a file in manifests/ or net.d/ the copy goes to the state folder.',
)

export const validate = optional(text, 'A command that must accept the new file first. `%s` stands for its path.')

export const BACKUP_FILE = 'Where the copy was put, if one was made.'

export const PATH_FACTS = {
  state: 'What is there now: file, directory, link, hard or absent.',
  mode: 'Its permissions in octal.',
  owner: 'The name of its owner; `uid` has the number.',
  group: 'The name of its group; `gid` has the number.',
  size: 'Its size in bytes.',
}
