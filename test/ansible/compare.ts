import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { isDict } from '#lib/data.ts'
import { compileGlob } from '#lib/glob.ts'
import { loadDifferences } from './differences.ts'
import { playWithNodemend } from './play.ts'
import { stage } from './stage.ts'

/** Runs a case through nodemend, and asserts that it ends as Ansible's recorded run did. */
export async function compareWithAnsible(t, testCase, site = {}) {
  const { hosts: recorded } = JSON.parse(readFileSync(testCase.recording, 'utf8'))
  const actual = await stage(testCase, site, playWithNodemend)
  const mismatches = Object.keys({ ...recorded, ...actual }).flatMap((host) =>
    mismatchesOf(recorded[host] ?? {}, actual[host] ?? {}).map((found) => ({ case: testCase.name, host, ...found })),
  )
  const excuses = loadDifferences().flatMap((difference) => difference.seen_in ?? [])
  const unexcused = mismatches.filter((mismatch) => !excuses.some((excuse) => covers(excuse, mismatch)))
  t.same(
    unexcused.map((mismatch) => JSON.stringify(mismatch)),
    [],
    'results, files and recap are those of Ansible',
  )
  const stale = excuses.filter((excuse) => excuse.case === testCase.name && !mismatches.some((m) => covers(excuse, m)))
  t.same(stale, [], 'each listed difference is still there')
}

export function mismatchesOf({ tasks = {}, files = {}, recap }, actual) {
  const found = []
  const note = (where, ansible, nodemend) => {
    if (!isDeepStrictEqual(ansible, nodemend)) found.push({ ...where, ansible, nodemend })
  }
  for (const task of Object.keys({ ...tasks, ...actual.tasks })) {
    const [theirs, ours] = [tasks[task], actual.tasks?.[task]]
    const where = { task, module: (theirs ?? ours).module, status: theirs?.status }
    if (theirs?.status !== ours?.status) {
      found.push({ ...where, key: 'status', ansible: theirs?.status, nodemend: ours?.status, msg: ours?.result.msg })
    } else for (const [key, ...pair] of leaves(theirs.result, ours.result, 'result')) note({ ...where, key }, ...pair)
  }
  const inBoth = (from, other = {}) => Object.keys(from ?? {}).filter((task) => task in other)
  note({ key: 'order' }, inBoth(tasks, actual.tasks), inBoth(actual.tasks, tasks))
  for (const file of Object.keys({ ...files, ...actual.files })) note({ file }, files[file], actual.files?.[file])
  note({ key: 'recap' }, recap, actual.recap)
  return found
}

/** Each value that Ansible registers, beside ours. nodemend may register more, but not within `msg` or a fact. */
function leaves(theirs, ours, path) {
  const isOpen = /^result(?:\.(?:results|files|stat|status|ansible_facts|\d+))*$/.test(path)
  const areLists = Array.isArray(theirs) && Array.isArray(ours) && theirs.length === ours.length
  if (!isOpen || !(areLists || (isDict(theirs) && isDict(ours)))) return [[path, theirs, ours]]
  return Object.keys(theirs).flatMap((key) => leaves(theirs[key], ours[key], `${path}.${key}`))
}

function covers(excuse, mismatch) {
  return Object.entries(excuse).every(([field, globs]) =>
    [globs].flat().some((glob) => field in mismatch && compileGlob(String(glob)).test(String(mismatch[field]))),
  )
}
