RSpec.describe 'sums' do
  it('adds') { expect(2 + 3).to eq 5 }
  it('doubles') { expect(2 * 4).to eq 8 }
  it('carries') { expect(5 + 5).to eq 11 }
  xit('rounds') {}
end
