// The bell, the spray and a chime, made on the spot. Sound is off until the player turns it on.

let audio, bell, hiss, chime;
let progress = 0;

/** Turn the sound on or off, and say whether it is now on. */
export function toggleSound() {
  if (audio) {
    audio.close();
    return Boolean((audio = null));
  }
  audio = new AudioContext();
  const buffer = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
  buffer.copyToChannel(Float32Array.from({ length: buffer.length }, () => 2 * Math.random() - 1), 0);
  bell = voice(new OscillatorNode(audio, { type: "triangle" }));
  chime = voice(new OscillatorNode(audio, { frequency: 1320 }));
  hiss = voice(new AudioBufferSourceNode(audio, { buffer, loop: true }));
  return true;
}

/** Sound as a round does, or fall silent if there is none. */
export function playSounds(round) {
  if (!audio) return;
  const now = audio.currentTime;
  bell.source.frequency.value = now % 1 < 0.5 ? 660 : 520;
  bell.volume.setTargetAtTime(round?.alarm ? 0.025 : 0, now, 0.03);
  hiss.volume.setTargetAtTime(round?.warden.spraying ? 0.05 : 0, now, 0.03);
  if (!round) return;
  const done = [...round.fires.filter((each) => !each.size), ...round.people.filter((each) => each.state === "safe")];
  if (done.length > progress) chime.volume.setValueAtTime(0.08, now).setTargetAtTime(0, now, 0.1);
  progress = done.length;
}

function voice(source) {
  const gain = new GainNode(audio, { gain: 0 });
  source.connect(gain).connect(audio.destination);
  source.start();
  return { source, volume: gain.gain };
}
