// Stands in for a planning agent: whatever the goal, it answers with the demo's two tasks for the night.
const tasks = [
  {
    id: 'TIME-3',
    title: 'Count a duration in working days',
    prompt: 'Add `workdays` in `src/workdays.js`. It takes seconds, and answers with the working days that they fill.',
    needs: [],
    paths: ['src/workdays.js', 'test/**'],
    done_when: { files: ['src/workdays.js'] },
  },
  {
    id: 'TIME-4',
    title: 'Describe durations and working days in a README',
    prompt: 'Write a README.md with one example of each function.',
    needs: ['TIME-3'],
    paths: ['README.md'],
    done_when: { files: ['README.md'] },
  },
];
console.log(JSON.stringify({ tasks, questions: [] }));
