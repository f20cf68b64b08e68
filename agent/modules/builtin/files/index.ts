import type { Modules } from '../../module.ts'
import { blockinfile } from './blockinfile.ts'
import { copy } from './copy.ts'
import { file } from './file.ts'
import { find } from './find.ts'
import { getUrl } from './get-url.ts'
import { iniFile } from './ini-file.ts'
import { lineinfile } from './lineinfile.ts'
import { readPiece } from './read-piece.ts'
import { replace } from './replace.ts'
import { slurp } from './slurp.ts'
import { stat } from './stat.ts'
import { unarchive } from './unarchive.ts'
import { uri } from './uri.ts'

export const modules: Modules = {
  blockinfile,
  copy,
  file,
  find,
  get_url: getUrl,
  ini_file: iniFile,
  lineinfile,
  read_piece: readPiece,
  replace,
  slurp,
  stat,
  unarchive,
  uri,
}
