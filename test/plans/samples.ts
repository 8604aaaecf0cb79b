// A small plan in each format. `path` is what a user names, `needs` is every task's, and `finished` those that are.

const backlogTask = (id, title, status, dependencies) => `---
id: ${id}
title: ${title}
status: ${status}
assignee:
  - @someone
dependencies: ${dependencies}
---

## Description

${title}, please.

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It works
<!-- AC:END -->
`;

const item = (id, status, dependencies) => ({ id, title: `Item ${id}`, details: 'How.', status, dependencies });
const bead = (id, status, more = {}) => JSON.stringify({ id, title: `Bead ${id}`, status, ...more });
const story = (id, priority, passes) => ({ id, title: `Story ${id}`, priority, passes, notes: '' });

export const SAMPLES = {
  'Backlog.md': {
    path: 'backlog',
    files: {
      'backlog/config.yml': 'project_name: Sample\n',
      'backlog/tasks/back-1 - Parse.md': backlogTask('BACK-1', 'Parse', 'Done', '[]'),
      'backlog/tasks/back-2 - Print.md': backlogTask('BACK-2', 'Print', 'To Do', '[task-1, task-99]'),
      'backlog/tasks/back-3 - Ship.md': backlogTask('BACK-3', 'Ship', "'In Progress'", '[back-2]'),
    },
    needs: { 'BACK-1': [], 'BACK-2': ['BACK-1'], 'BACK-3': ['BACK-2'] },
    finished: ['BACK-1'],
  },
  'Task Master': {
    path: 'tasks.json',
    files: {
      'tasks.json': JSON.stringify(
        {
          other: { tasks: [item(2, 'pending', [])] },
          master: {
            tasks: [
              item(1, 'done', []),
              item('2', 'pending', [1, 3]),
              item(3, 'cancelled', []),
              item(4, 'deferred', []),
              item(5, 'pending', ['4']),
              item(6, 'in-progress', ['2.1']),
            ],
          },
        },
        null,
        3,
      ),
    },
    needs: { 1: [], 2: ['1'], 6: ['2'] },
    finished: ['1'],
  },
  beads: {
    path: '.beads',
    files: {
      '.beads/issues.jsonl': [
        bead('bd-1', 'closed'),
        bead('bd-2', 'open', { dependencies: [{ depends_on_id: 'bd-3', type: 'related' }] }),
        bead('bd-3', 'open', { dependencies: [{ depends_on_id: 'bd-2', type: 'blocks' }] }),
        bead('bd-4', 'open', { issue_type: 'message' }),
      ].join('\n'),
    },
    needs: { 'bd-1': [], 'bd-2': [], 'bd-3': ['bd-2'] },
    finished: ['bd-1'],
  },
  Ralph: {
    path: 'prd.json',
    files: {
      'prd.json': JSON.stringify(
        {
          description: 'THE GOAL',
          userStories: [story('US-3', 3, false), story('US-1', 1, true), story('US-2', 2, false)],
        },
        null,
        '\t',
      ),
    },
    needs: { 'US-1': [], 'US-2': ['US-1'], 'US-3': ['US-2'] },
    finished: ['US-1'],
    background: true,
  },
  'spec-kit': {
    path: 'albums',
    files: {
      'albums/spec.md': 'THE GOAL\n',
      'albums/tasks.md': `# Tasks

## Phase 1: Setup
- [X] T001 Make the folders

## Phase 2: User Story 1 - Look
- [x] T002 [P] [US1] List albums
- [ ] T003 [US1] Show one

## Phase 3: User Story 2 - Sort
- [ ] T004 [US2] Drag an album

## Phase 4: Polish
- [ ] T005 Write the docs

## Example
\`\`\`
- [ ] T006 Only shown
\`\`\`
`,
    },
    needs: { 'albums-1': [], 'albums-2': ['albums-1'], 'albums-3': ['albums-1'], 'albums-4': ['albums-2', 'albums-3'] },
    finished: ['albums-1'],
    background: true,
  },
  OpenSpec: {
    path: 'dark/tasks.md',
    files: {
      'dark/proposal.md': 'THE GOAL\n',
      'dark/tasks.md': '## 1. Colours\n\n- [x] 1.1 Pick\n\n## 2. Switch\n\n- [ ] 2.1 Add\n- [ ] 2.2 Store\n',
    },
    needs: { 'dark-1': [], 'dark-2': ['dark-1'] },
    finished: ['dark-1'],
    background: true,
  },
  Kiro: {
    path: 'trail/tasks.md',
    files: {
      'trail/tasks.md': `# THE GOAL

- [x] 1. Draw
- [ ]* 1.1 Perhaps a test
- [ ] 2. Fade
- [ ] 2.1 Count frames
  - _Requirements: 1.2_
`,
    },
    needs: { 'trail-1': [], 'trail-2': ['trail-1'] },
    finished: ['trail-1'],
    background: true,
  },
  Superpowers: {
    path: '2026-01-02-cache.md',
    files: {
      '2026-01-02-cache.md': `# THE GOAL

### Task 1: Store
- [x] **Step 1: Write it**

### Task 2: Evict
- [ ] **Step 1: Quote a plan**

\`\`\`markdown
### Task 9: Only quoted
\`\`\`

- [ ] **Step 2: Commit**
`,
    },
    needs: { 'cache-1': [], 'cache-2': ['cache-1'] },
    finished: ['cache-1'],
    background: true,
  },
};
