import picomatch from 'picomatch';
import type { Edit } from './crossing.js';

const CODE =
  /\.(?:[cm]?[jt]sx?|py[ix]?|go|rs|java|kts?|scala|groovy|swift|mm?|c|h|cc|[ch]pp|cxx|cu|cs|fs|vb|rb|erb|php|pl|pm|lua|r|jl|exs?|erl|hs|ml|clj[sc]?|dart|zig|nim|sol|vue|svelte|astro|(?:ba|z)?sh|ps1|bat|sql|tf)$/i;

/** Whether a change writes a program, in any language. */
export const isCode = ({ path, after }: Edit): boolean =>
  after !== undefined && (CODE.test(path) || after.startsWith('#!'));

/** Files that do nothing but tell a linter, a formatter, a type checker or a coverage tool what to accept. */
export const isSettings = picomatch(
  [
    '**/{tsconfig,jsconfig}{,.*}.json',
    '**/{eslint,prettier,stylelint,oxlint,knip}.config.*',
    '**/.{eslint,prettier,stylelint,oxlint}{rc,ignore}{,.*}',
    '**/{biome,knip}.{json,jsonc}',
    '**/{,.}{ruff.toml,mypy.ini,flake8,pylintrc,pyrightconfig.json,clippy.toml,rustfmt.toml,staticcheck.conf}',
    '**/.{golangci,rubocop,rubocop_todo,pre-commit-config}.{yml,yaml,toml,json}',
    '**/{checkstyle*.xml,phpstan*.neon{,.dist},.shellcheckrc}',
  ],
  { dot: true, ignore: ['**/node_modules/**'] },
);
