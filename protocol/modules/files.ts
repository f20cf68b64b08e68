import { blockinfile, iniFile, lineinfile, replace } from './files/editing.ts'
import { file, find, slurp, stat } from './files/paths.ts'
import { copy, fetch, template, unarchive } from './files/transfer.ts'
import { getUrl, uri } from './files/web.ts'
import type { Spec } from './spec.ts'

export const specs: Spec[] = [
  copy,
  template,
  file,
  stat,
  slurp,
  fetch,
  find,
  lineinfile,
  blockinfile,
  replace,
  iniFile,
  unarchive,
  getUrl,
  uri,
]
