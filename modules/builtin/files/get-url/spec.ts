import { defaulted, defineSpec, flag, number, optional, path, required, text } from '#protocol/spec.ts'
import { backup, BACKUP_FILE, fileSettings, httpArguments, PATH_FACTS } from '../arguments.ts'

export const getUrl = defineSpec({
  name: 'get_url',
  about: 'Has the host download a file. A preview downloads it too, to compare, and writes nothing.',
  args: {
    url: required(text, 'An http, https or file URL.'),
    dest: required(path, 'The file to write, or an existing folder to put it in.'),
    checksum: optional(text, '`sha256:DIGEST` or `sha256:URL`, or another hash. A file that has it is not downloaded.'),
    force: defaulted(flag, false, 'Download even if the server has nothing newer than the file.'),
    timeout: defaulted(number, 10, 'Seconds that the server may stay silent.'),
    tmp_dest: optional(path, 'A folder that must exist. The download itself is held in memory.'),
    ...httpArguments,
    backup,
    ...fileSettings,
  },
  returns: {
    dest: 'The file.',
    status_code: 'The status of the response.',
    checksum_src: 'The SHA-1 of the download.',
    backup_file: BACKUP_FILE,
    ...PATH_FACTS,
  },
  file: 'writes',
})
