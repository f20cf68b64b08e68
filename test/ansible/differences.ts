import { readdirSync, readFileSync } from 'node:fs'
import { parse } from 'node:path'
import { load } from 'js-yaml'

const FOLDER = new URL('differences/', import.meta.url)

export function loadDifferences() {
  return readdirSync(FOLDER).flatMap((file) =>
    load(readFileSync(new URL(file, FOLDER), 'utf8')).map((entry) => ({ ...entry, section: parse(file).name })),
  )
}
