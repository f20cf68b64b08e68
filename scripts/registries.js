// Writes bin/generated/, the lists of all modules and checks, from their folders. The build and the type checker run it first.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const project = fileURLToPath(new URL('..', import.meta.url))
const read = (path) => (existsSync(join(project, path)) ? readFileSync(join(project, path), 'utf8') : undefined)
const quoted = (text) => JSON.stringify(text)

const folders = foldersWith('spec.ts', 'modules').map(readModuleFolder)

writeModules()
writePlanners()
writeChecks()
writeCollectors()

function foldersWith(file, top) {
  const paths = readdirSync(join(project, top), { recursive: true }).filter((path) => basename(path) === file)
  return paths.map((path) => join(top, dirname(path))).sort()
}

/** A planner or an action has the name of its spec. A group is the folder above, and its README gives the title. */
function readModuleFolder(folder) {
  const [specs, planners, actions] = ['spec', 'plan', 'action'].map((name) => exportsOf(`${folder}/${name}.ts`))
  const group = dirname(folder)
  return {
    folder,
    bundle: group.replaceAll('/', '-').replace('modules-', ''),
    title: /^# (.+)/.exec(read(`${group}/README.md`) ?? '')?.[1] ?? 'Other modules',
    examples: read(`${folder}/examples.yml`),
    planners: planners.filter((name) => specs.includes(name)),
    actions: actions.filter((name) => specs.includes(name)),
  }
}

function exportsOf(path) {
  return [...(read(path) ?? '').matchAll(/^export (?:const|function|async function|\{) (\w+)/gm)].map(
    ([, name]) => name,
  )
}

function writeModules() {
  const entry = ({ folder, title, examples, actions }, at) => {
    const loaders = actions.map((name) => `${name}: async () => (await import('#${folder}/action.ts')).${name}`)
    return `  { specs: specs${at}, group: ${quoted(title)}, examples: ${quoted(examples)}, actions: { ${loaders.join(', ')} } },`
  }
  write('modules.ts', [
    ...folders.map(({ folder }, at) => `import * as specs${at} from '#${folder}/spec.ts'`),
    'export const MODULE_FOLDERS = [',
    ...folders.map(entry),
    ']',
  ])
}

/** The planners of a group are one bundle of the agent. Each goes by the name of its spec, in snake case. */
function writePlanners() {
  const wireName = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  const planners = folders.flatMap(({ planners: names, ...rest }) => names.map((name) => ({ name, ...rest })))
  const bundles = [...new Set(planners.map(({ bundle }) => bundle))].map((name) => {
    const own = planners.filter(({ bundle }) => bundle === name)
    write(
      `${name}.ts`,
      own.map((each) => `export { ${each.name} as ${wireName(each.name)} } from '#${each.folder}/plan.ts'`),
    )
    return `  { planners: ${quoted(own.map((each) => wireName(each.name)))}, load: () => import('./${name}.ts') },`
  })
  const collectors = "  { planners: ['node_health'], load: () => import('./collectors.ts') },"
  write('planners.ts', ['export const BUNDLES = [', ...bundles, collectors, ']'])
}

function writeChecks() {
  const checks = foldersWith('check.ts', 'checks')
  write('checks.ts', [
    ...checks.map((folder, at) => `import check${at} from '#${folder}/check.ts'`),
    `export const CHECKS = [${checks.map((_, at) => `check${at}`).join(', ')}]`,
  ])
}

/** The collectors are one bundle of the agent. Each fact gets the type that its collector returns. */
function writeCollectors() {
  const facts = foldersWith('collect.ts', 'checks').flatMap((folder) =>
    [...read(`${folder}/collect.ts`).matchAll(/^export const (\w+) =\s+defineCollector\b/gm)].map(([, name]) => ({
      name,
      folder,
    })),
  )
  for (const { name, folder } of facts) {
    const first = facts.find((each) => each.name === name).folder
    if (first !== folder)
      throw new Error(
        `${first} and ${folder} both collect \`${name}\`. Rename one, or collect it once in checks/shared/.`,
      )
  }
  write('collectors.ts', [
    "import { healthPlanner } from '#checks/node-health.ts'",
    ...facts.map(({ name, folder }) => `import { ${name} } from '#${folder}/collect.ts'`),
    "declare module '#protocol/health.ts' {",
    '  interface Facts {',
    ...facts.map(({ name }) => `    ${name}: NonNullable<Awaited<ReturnType<typeof ${name}.read>>>`),
    '  }',
    '}',
    `export const node_health = healthPlanner({ ${facts.map(({ name }) => name).join(', ')} })`,
  ])
}

/** In one step, since a test may be reading it. */
function write(name, lines) {
  const path = join(project, 'bin/generated', name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}.${process.pid}`, ['// Made by scripts/registries.js. Do not edit.', ...lines, ''].join('\n'))
  renameSync(`${path}.${process.pid}`, path)
}
