export * from './feedback.js';
export * from './roles.js';
