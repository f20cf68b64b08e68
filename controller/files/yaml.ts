import { parseJson } from '#lib/data.ts'
import type { NodemendError } from '#lib/errors.ts'
import { readSource, type Source } from './text.ts'
import { rememberVaultValues } from './vault.ts'
import { warnOfFile } from './warnings.ts'
import { composeDocument, type OnTwice } from './yaml-compose.ts'
import { readEvents } from './yaml-events.ts'

export { keyTextOf, placeOf, sourceTextOf, valuePlaceOf } from './yaml-places.ts'

export function loadYamlFile(path: string, onTwice?: OnTwice): unknown {
  return parseYamlSource(readSource(path), path, onTwice)
}

export function parseYamlSource({ text, isFromVault }: Source, file: string, onTwice?: OnTwice): unknown {
  const value = parseYaml(text, file, onTwice)
  if (isFromVault) rememberVaultValues(value)
  return value
}

/** One YAML or JSON document, typed as Ansible types it. An empty one gives null. */
export function parseYaml(text: string, file: string, onTwice = warnOfTwice): unknown {
  return composeDocument(readEvents(text, file), isJson(text), onTwice)
}

function warnOfTwice({ message, hint, place }: NodemendError): void {
  warnOfFile({ message: `${message} The later value counts.`, hint, place })
}

function isJson(text: string): boolean {
  return /^\s*[[{]/.test(text) && parseJson(text) !== undefined
}
