import {
  Client,
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
} from '@temporalio/client';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i;

/** Connects to Temporal. `closing` must be aborted before the connection is closed. */
export async function openClient(options: ConnectionOptions, namespace: string, closing: AbortSignal): Promise<Client> {
  // gRPC would send even a call to this machine through `https_proxy`, where 127.0.0.1 is the proxy's own.
  const channelArgs = LOOPBACK.test(options.address ?? '') ? { 'grpc.enable_http_proxy': 0 } : {};
  const connection = await Connection.connect({ ...options, channelArgs, interceptors: [retryUntil(closing)] });
  return new Client({ connection, namespace });
}

type Interceptor = ReturnType<typeof makeGrpcRetryInterceptor>;
type Call = ReturnType<Parameters<Interceptor>[1]>;

/** The SDK tries a call again from a timer, where a connection that has closed meanwhile would crash the process. */
function retryUntil(closing: AbortSignal): Interceptor {
  const retrying = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());
  return (options, nextCall) => {
    closing.throwIfAborted();
    return retrying(options, (again) => (closing.aborted ? (CANCELLED_CALL as Call) : nextCall(again)));
  };
}

const GRPC_CANCELLED = 1;

/** As much of a call as a retry uses. */
const CANCELLED_CALL: Pick<Call, 'start' | 'sendMessage' | 'halfClose'> = {
  start: (metadata, listener) =>
    listener?.onReceiveStatus?.({ code: GRPC_CANCELLED, details: 'The client was closed.', metadata }),
  sendMessage() {},
  halfClose() {},
};
