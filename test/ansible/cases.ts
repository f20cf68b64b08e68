import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { load } from 'js-yaml'

export const CASES_FOLDER = fileURLToPath(new URL('cases', import.meta.url))
export const TWIN_PREFIX = 'Check / '

/** The settings of a case are in its `# case:` line; README.md describes them. */
export function loadCases() {
  const files = readdirSync(CASES_FOLDER).filter((file) => file.endsWith('.yml'))
  return files.sort().map((file) => {
    const text = readFileSync(`${CASES_FOLDER}/${file}`, 'utf8')
    const settings = load(/^# case: (.*)/m.exec(text)?.[1] ?? '{}')
    const name = file.replace(/\.yml$/, '')
    const recording = new URL(`fixtures/${name}.json`, import.meta.url)
    const implied = (settings.packages || settings.ansible) && { real_host: true, packages: [] }
    return { name, file, recording, hosts: 1, ...implied, ...settings, text: settings.twins ? withTwins(text) : text }
  })
}

/** The cases with these names or, without names, those that `isUsual` takes. */
export function chooseCases(names, isUsual) {
  const cases = loadCases()
  const unknown = names.find((word) => !cases.some(({ name }) => name === word))
  if (unknown) throw new Error(`There is no case ${unknown}.`)
  return cases.filter(names.length > 0 ? ({ name }) => names.includes(name) : isUsual)
}

/** Done on the text, since loading and dumping would change how values such as 0644 are written. */
function withTwins(text) {
  return text.replace(/^( *)tasks:\n((?:\1 .*\n|\n)+)/gm, (_, outer, list) => {
    const indent = /^ */.exec(list)[0]
    const tasks = list.split(new RegExp(`^(?=${indent}- )`, 'm'))
    return `${outer}tasks:\n${tasks.map((task) => twinOf(task, indent) + task).join('')}`
  })
}

function twinOf(task, indent) {
  const [start, brace, quote] = /^ *- (\{\s+)?name: (['"]?)/.exec(task) ?? []
  if (!start || new RegExp(`^${indent}  block:|check_mode:`, 'm').test(task)) return ''
  const check = brace ? '{ check_mode: true, ' : `check_mode: true\n${indent}  `
  return `${indent}- ${check}name: ${quote}${TWIN_PREFIX}${task.slice(start.length)}`
}
