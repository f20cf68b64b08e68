import type { Dict } from '#lib/data.ts'
import { defaulted, defineSpec, flag, optional, required, signature, text } from '#protocol/spec.ts'
import { word } from '../arguments.ts'

export const getent = defineSpec({
  name: 'getent',
  about: 'Looks up users, groups, hosts or services, and sets a fact with what it finds.',
  args: {
    database: required(word, 'The database, such as passwd, group, shadow, hosts or services.'),
    key: optional(text, 'The entry to look up. Without it, all are listed.'),
    service: optional(text, 'Ask only this source, such as files or sss.'),
    split: optional(text, 'What separates the fields. The default is a colon for accounts, and otherwise white space.'),
    fail_key: defaulted(flag, true, 'Fail if `key` is not found. If false, its value is null.'),
  },
  returns: { ansible_facts: '`getent_DATABASE` maps the first field of each entry to a list of the others.' },
  agent: signature<{}, { ansible_facts: Record<string, Dict> }>(),
  readsAhead: true,
})
