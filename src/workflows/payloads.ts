import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/**
 * How the workflows read payloads. Anyone can send a signal that cannot be decoded, and the SDK would then fail every
 * workflow task from there on. Here it reads as no value, which each handler has to expect anyway.
 */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return undefined as T;
    }
  },
};
