import { parseJson } from '#lib/data.ts'
import { readSource, type Source } from './text.ts'
import { rememberVaultValues } from './vault.ts'
import { composeDocument } from './yaml-compose.ts'
import { readEvents } from './yaml-events.ts'

export { keyTextOf, placeOf, sourceTextOf, valuePlaceOf } from './yaml-places.ts'

export function loadYamlFile(path: string): unknown {
  return parseYamlSource(readSource(path), path)
}

export function parseYamlSource({ text, isFromVault }: Source, file: string): unknown {
  const value = parseYaml(text, file)
  if (isFromVault) rememberVaultValues(value)
  return value
}

/** One YAML or JSON document, typed as Ansible types it. An empty one gives null. */
export function parseYaml(text: string, file: string): unknown {
  return composeDocument(readEvents(text, file), isJson(text))
}

function isJson(text: string): boolean {
  return /^\s*[[{]/.test(text) && parseJson(text) !== undefined
}
