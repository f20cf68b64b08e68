import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { parseKeyValues } from '../files/key-value.ts'
import { rememberNamedSecrets } from '../files/written-secrets.ts'
import { loadYamlFile, parseYaml } from '../files/yaml.ts'

/** Every `-e`, later ones winning. The values of `key=value` are always text. */
export function parseExtraVars(values: string[]): Dict {
  const layers = values.map(parseOne)
  rememberNamedSecrets(layers)
  return Object.fromEntries(layers.flatMap((vars) => Object.entries(vars)))
}

function parseOne(text: string): Dict {
  if (text.startsWith('@')) return mappingOf(loadYamlFile(text.slice(1)) ?? {}, text.slice(1))
  if (/^\s*[[{]/.test(text)) return mappingOf(parseYaml(text, '--extra-vars'), '--extra-vars')
  const { values, rest } = parseKeyValues(text)
  if (rest === '') return values
  // The stray word is not shown: it may be the second half of a password.
  throw new NodemendError('usage', '--extra-vars holds a word that is not key=value.', {
    hint: `Put @ before a file name, and quote a value with spaces twice: -e "key='two words'".`,
  })
}

function mappingOf(value: unknown, file: string): Dict {
  if (isDict(value)) return value
  throw new NodemendError('usage', 'Extra variables must be a mapping.', {
    hint: 'Write `name: value`, or {"name": "value"}.',
    place: { file },
  })
}
