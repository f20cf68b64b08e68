import { defineSpec, path, required } from '#protocol/spec.ts'

export const slurp = defineSpec({
  name: 'slurp',
  about: 'Registers the content of a file.',
  args: { src: required(path, 'The file to read.', ['path']) },
  returns: { content: 'The content in base64.', source: 'The path.', encoding: 'Always base64.' },
  file: 'reads',
  readsAhead: true,
})
