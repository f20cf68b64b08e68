import { Fields, invalid, oneOrMore, type Field } from './fields.ts'
import type { Prompt } from './model.ts'
import { asAnything, asLiteralFlag, asNumber, asText, asVariableName } from './readers.ts'

const KEYS = ['name', 'prompt', 'default', 'private', 'confirm', 'encrypt', 'salt', 'salt_size', 'unsafe']

/** A play's `vars_prompt`. */
export function asPrompts(field: Field): Prompt[] {
  return oneOrMore(field).map((entry) => {
    const fields = new Fields(entry, 'An entry of `vars_prompt`')
    const name = fields.read('name', asVariableName)
    if (!name) throw invalid('This prompt names no variable', entry.place, 'Add `name: NAME`.')
    const prompt = {
      name,
      place: entry.place,
      text: fields.read('prompt', asText),
      fallback: fields.read('default', asAnything),
      isPrivate: fields.read('private', asLiteralFlag) ?? true,
      confirm: fields.read('confirm', asLiteralFlag) ?? false,
      unsafe: fields.read('unsafe', asLiteralFlag) ?? false,
      encrypt: fields.read('encrypt', asText),
      salt: fields.read('salt', asText),
      saltSize: fields.read('salt_size', asNumber),
    }
    fields.refuseRest('A prompt', KEYS)
    return prompt
  })
}
