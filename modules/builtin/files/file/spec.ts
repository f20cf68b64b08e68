import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'
import { fileSettings, PATH_FACTS } from '../arguments.ts'

const TIME_FORMAT = '%Y%m%d%H%M.%S'

export const file = defineSpec({
  name: 'file',
  about: 'Makes a folder, a link or an empty file, removes a path, or sets its owner, permissions and times.',
  args: {
    path: required(path, 'The path to manage.', ['dest', 'name']),
    state: optional(
      oneOf('absent', 'directory', 'file', 'hard', 'link', 'touch'),
      'What it should be. `file` creates nothing, and `absent` never crosses a mount point. The default is what it is.',
    ),
    src: optional(path, 'What a link points to.'),
    recurse: defaulted(flag, false, 'Set owner, permissions and times on all that the folder holds, too.'),
    force: defaulted(flag, false, 'Link even to a missing target, or in place of a file or empty folder.'),
    follow: defaulted(flag, true, 'Set owner, permissions and times on what a symlink points to.'),
    ...fileSettings,
    modification_time: optional(text, 'A local time, `now` or `preserve`. The default is `now` for `touch` only.'),
    modification_time_format: defaulted(text, TIME_FORMAT, 'How that is written, with %Y, %m, %d, %H, %M and %S.'),
    access_time: optional(text, 'As `modification_time`.'),
    access_time_format: defaulted(text, TIME_FORMAT, 'As `modification_time_format`.'),
  },
  returns: { path: 'The path; it is called `dest` for links and `touch`.', ...PATH_FACTS },
  readsAhead: true,
})
