import { required, text } from '#protocol/spec.ts'

export const kernel = required(text, 'The release that is to run, as `uname -r` gives it.')
