import { Option } from 'commander'
import {
  changeOptions,
  commaList,
  hostOptions,
  repeated,
  reportOption,
  type ChangeFlags,
  type HostFlags,
} from './flags.ts'

export interface DoctorFlags extends HostFlags, ChangeFlags {
  only?: string[]
  skip?: string[]
  explain?: boolean
  fix?: boolean
  checks?: string[]
  bundle?: string
  from?: string
}

export function doctorOptions(): Option[] {
  return [
    new Option('--only <ids>', 'only these checks').argParser(commaList),
    new Option('--skip <ids>', 'not these checks').argParser(commaList),
    new Option('--explain', 'only the checks that can cause the error, given as the argument or on stdin').conflicts(
      'only',
    ),
    new Option('--fix', 'run the repairs in a safe order, each after its plan and a question, and check again'),
    checksOption(),
    new Option('--bundle <file>', "also save the hosts' facts, configuration and logs, without secrets, as a tar.gz"),
    new Option('--from <file>', 'report on this bundle, and ask no host'),
    ...changeOptions({ check: false }),
    reportOption(),
    ...hostOptions(),
  ]
}

export function checksOption(): Option {
  return repeated('--checks <file>', 'also make the checks in this YAML file; may be repeated')
}
